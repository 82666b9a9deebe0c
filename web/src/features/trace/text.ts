import { count, defineText } from "@/i18n";

export const useText = defineText({
  trace: ["Trace", "追踪", "追蹤"],
  whole: ["The whole conversation", "整个对话", "整個對話"],
  turns: ["Turns, newest first", "各轮对话（最新在前）", "各輪對話（最新在前）"],
  toolCalls: ["Tool calls", "工具调用", "工具呼叫"],
  recall: ["Recall", "回想", "回想"],
  approval: ["Waiting for your yes", "等待你的同意", "等待你的同意"],
  notes: (n: number) => [count(n, "note"), `${n} 条笔记`, `${n} 則筆記`],
  tokens: (input: string, cached: string, output: string) => [
    `${input} in, ${cached} cached · ${output} out`,
    `输入 ${input}，缓存 ${cached} · 输出 ${output}`,
    `輸入 ${input}，快取 ${cached} · 輸出 ${output}`,
  ],
  none: ["Nothing to trace yet", "暂无可追踪的内容", "尚無可追蹤的內容"],
  noneWhy: [
    "Each answer’s recall, model calls and tools will be timed here.",
    "每次回答的回想、模型调用和工具耗时都会显示在这里。",
    "每次回答的回想、模型呼叫和工具耗時都會顯示在這裡。",
  ],
  health: ["See the health of Hearth’s parts", "查看 Hearth 各部分的运行状况", "查看 Hearth 各部分的執行狀況"],
});
