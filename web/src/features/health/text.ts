import { count, defineText } from "@/i18n";

export const useText = defineText({
  health: ["Health", "运行状况", "執行狀況"],
  lead: [
    "How each part of Hearth is doing, and what to do if it isn’t.",
    "Hearth 各部分的状态，以及出现问题时的处理办法。",
    "Hearth 各部分的狀態，以及發生問題時的處理方式。",
  ],
  check: ["Check again", "重新检查", "重新檢查"],
  allWell: ["Everything is in order.", "一切正常。", "一切正常。"],
  attention: (n: number) => [
    `${count(n, "part needs", "parts need")} your attention.`,
    `有 ${n} 个部分需要处理。`,
    `有 ${n} 個部分需要處理。`,
  ],
  ok: ["Working", "正常", "正常"],
  warning: ["Needs a look", "需要注意", "需要注意"],
  failure: ["Not working", "故障", "故障"],
});

/** A part that is missing here shows under its own name. */
export const usePartNames = defineText({
  settings: ["Settings", "设置", "設定"],
  data: ["Data", "数据", "資料"],
  login: ["Login", "登录", "登入"],
  persona: ["Persona", "角色", "角色"],
  models: ["Models", "模型", "模型"],
  spending: ["Spending", "花费", "花費"],
  memory: ["Memory", "记忆", "記憶"],
  address: ["Public address", "公开地址", "公開網址"],
  "local model": ["Local model", "本机模型", "本機模型"],
  acme: ["Built-in HTTPS", "内置 HTTPS", "內建 HTTPS"],
  fetch: ["Web pages", "网页", "網頁"],
});
