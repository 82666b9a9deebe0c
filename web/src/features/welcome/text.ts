import { defineText } from "@/i18n";

export const useText = defineText({
  step: (n: number, of: number) => [`Step ${n} of ${of}`, `第 ${n} 步，共 ${of} 步`, `第 ${n} 步，共 ${of} 步`],
  modelTitle: ["Choose a model", "选择模型", "選擇模型"],
  modelLead: [
    "It does Hearth’s thinking. You can change it at any time.",
    "Hearth 靠它来思考，之后可随时更换。",
    "Hearth 靠它來思考，之後可隨時更換。",
  ],
  source: ["Where the model runs", "模型的运行位置", "模型的執行位置"],
  hosted: ["Use a provider", "使用服务商", "使用服務商"],
  local: ["Download one", "下载模型", "下載模型"],
  found: (model: string) => [`Hearth found ${model}.`, `Hearth 找到了 ${model}。`, `Hearth 找到了 ${model}。`],
  useIt: ["Use this one", "就用它", "就用它"],
  another: ["Choose another", "选择其他模型", "選擇其他模型"],
  later: ["Decide later", "以后再说", "稍後再說"],
  zoneTitle: ["Nearly there", "就快好了", "就快好了"],
  zoneLead: [
    "Hearth needs your time zone to get dates and reminders right.",
    "Hearth 需要知道你的时区，日期和提醒才会准确。",
    "Hearth 需要知道你的時區，日期和提醒才會準確。",
  ],
  zone: ["Time zone", "时区", "時區"],
  now: (time: string) => [`It is ${time} there now.`, `当地现在是 ${time}。`, `當地現在是 ${time}。`],
  sayHello: ["Say hello", "打个招呼", "打個招呼"],
  finish: ["Open Hearth", "打开 Hearth", "開啟 Hearth"],
  hello: ["Hello! What can you do for me?", "你好！你能帮我做什么？", "你好！你能幫我做什麼？"],
});
