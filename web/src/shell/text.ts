import { defineText } from "@/i18n";

export const useText = defineText({
  sidebar: ["Sidebar", "侧边栏", "側邊欄"],
  hideSidebar: ["Close the sidebar", "关闭侧边栏", "關閉側邊欄"],
  toggleSidebar: ["Show or hide the sidebar", "显示或隐藏侧边栏", "顯示或隱藏側邊欄"],
  search: ["Search", "搜索", "搜尋"],
  palette: ["Search and commands", "搜索与命令", "搜尋與指令"],
  paletteHint: ["Search conversations, or type a command", "搜索对话，或输入命令", "搜尋對話，或輸入指令"],
  nothing: ["Nothing matches that.", "没有匹配的结果。", "沒有符合的結果。"],
  shortcuts: ["Keyboard shortcuts", "键盘快捷键", "鍵盤快速鍵"],
  focus: ["Go to the message box", "跳到输入框", "跳到輸入框"],
  send: ["Send", "发送", "傳送"],
  newLine: ["New line", "换行", "換行"],
  stop: ["Stop the answer", "停止回答", "停止回答"],
  commands: ["Chat commands", "聊天命令", "聊天指令"],
  light: ["Use the light theme", "使用浅色主题", "使用淺色主題"],
  dark: ["Use the dark theme", "使用深色主题", "使用深色主題"],
  logOut: ["Log out", "退出登录", "登出"],
  lost: ["There is no such page", "没有这个页面", "沒有這個頁面"],
  lostWhy: ["The address may be mistyped.", "地址可能有误。", "網址可能有誤。"],
  home: ["Back to the chat", "返回聊天", "返回聊天"],
});
