import { defineText } from "@/i18n";

export const useText = defineText({
  appearance: ["Appearance", "外观", "外觀"],
  appearanceLead: ["Kept in this browser.", "仅保存在此浏览器中。", "僅儲存在此瀏覽器中。"],
  theme: ["Theme", "主题", "主題"],
  system: ["System", "跟随系统", "跟隨系統"],
  light: ["Light", "浅色", "淺色"],
  dark: ["Dark", "深色", "深色"],
  language: ["Language", "语言", "語言"],
  household: ["Household", "家庭", "家庭"],
  timezone: ["Time zone", "时区", "時區"],
  timezoneWhy: [
    "Reminders, dates and daily caps follow it.",
    "提醒、日期和每日上限都以它为准。",
    "提醒、日期和每日上限都以它為準。",
  ],
  machineZone: ["The machine’s", "跟随本机", "跟隨本機"],
  data: ["Your data", "你的数据", "你的資料"],
  export: ["Export everything", "导出全部数据", "匯出全部資料"],
  exportWhy: [
    "Conversations and memories, as Markdown and JSON.",
    "对话和记忆，格式为 Markdown 和 JSON。",
    "對話和記憶，格式為 Markdown 和 JSON。",
  ],
  download: ["Download", "下载", "下載"],

  fromEnvironment: (name: string) => [
    `Set by ${name}, so it can’t be changed here.`,
    `由 ${name} 设定，无法在此修改。`,
    `由 ${name} 設定，無法在此修改。`,
  ],
  restart: ["Takes effect at the next start.", "下次启动时生效。", "下次啟動時生效。"],
  default: ["Default", "默认", "預設"],
  notSet: ["Not set", "未设置", "未設定"],
  secretSet: ["Set. Type to replace it", "已设置，输入以替换", "已設定，輸入以取代"],
  clear: ["Remove", "移除", "移除"],
  filter: ["Find a setting", "查找设置", "尋找設定"],
  advancedLead: [
    "Every key of config.yaml. Changes apply as you save.",
    "config.yaml 中的所有设置，保存后即生效。",
    "config.yaml 中的所有設定，儲存後即生效。",
  ],
  noMatch: ["No such setting", "没有这项设置", "沒有這項設定"],
  noMatchWhy: ["Try fewer words.", "试试更少的关键词。", "試試更少的關鍵字。"],

  integrationsLead: [
    "What Hearth can reach, and how each is doing now.",
    "Hearth 能连接的服务及其当前状态。",
    "Hearth 能連接的服務及其目前狀態。",
  ],
  off: ["Off", "已关闭", "已關閉"],
  on: ["On", "已开启", "已開啟"],
  noIntegrations: ["Nothing to connect yet", "暂无可连接的服务", "尚無可連接的服務"],
  noIntegrationsWhy: [
    "This version of Hearth has no integration with a switch.",
    "此版本的 Hearth 没有带开关的集成。",
    "此版本的 Hearth 沒有附開關的整合。",
  ],
});
