import { defineText } from "@/i18n";

export const useText = defineText({
  terminal: ["Terminal", "终端", "終端機"],
  files: ["Files", "文件", "檔案"],
  browser: ["Browser", "浏览器", "瀏覽器"],
  preview: ["Preview", "预览", "預覽"],

  noCommands: ["Nothing has run yet", "还没有运行过命令", "還沒有執行過指令"],
  noCommandsWhy: [
    "Commands and code that Hearth runs show here, with their output as it comes.",
    "Hearth 运行的命令和代码会连同实时输出显示在这里。",
    "Hearth 執行的指令和程式碼會連同即時輸出顯示在這裡。",
  ],
  inBackground: ["In the background", "后台运行中", "背景執行中"],
  ended: ["Ended", "已结束", "已結束"],
  stopJob: ["Stop the job", "停止任务", "停止工作"],

  workFolder: ["Work folder", "工作文件夹", "工作資料夾"],
  noFiles: ["This folder is empty", "这个文件夹是空的", "這個資料夾是空的"],
  noFilesWhy: [
    "Files that you send, and those that Hearth writes, are kept in the work folder.",
    "你发送的文件和 Hearth 写的文件都保存在工作文件夹里。",
    "你傳送的檔案和 Hearth 寫的檔案都存放在工作資料夾裡。",
  ],
  moreFiles: ["There are more files than are listed.", "还有更多文件未列出。", "還有更多檔案未列出。"],

  noBrowser: ["No browser is open", "浏览器未打开", "瀏覽器未開啟"],
  noBrowserWhy: [
    "When Hearth uses a website, you can watch it here.",
    "Hearth 操作网站时，你可以在这里看到。",
    "Hearth 操作網站時，你可以在這裡看到。",
  ],
  screenshot: ["What the browser shows", "浏览器当前画面", "瀏覽器目前畫面"],

  noPreview: ["Nothing to preview", "没有可预览的内容", "沒有可預覽的內容"],
  noPreviewWhy: [
    "Ask Hearth to make a page or a small app, and try it here.",
    "让 Hearth 做一个网页或小应用，就可以在这里试用。",
    "請 Hearth 做一個網頁或小程式，就可以在這裡試用。",
  ],
  port: (port: number) => [`Server on port ${port}`, `端口 ${port} 上的服务`, `連接埠 ${port} 上的服務`],
  reload: ["Reload", "重新加载", "重新載入"],
  newTab: ["Open in a new tab", "在新标签页打开", "在新分頁開啟"],
  outside: ["Load this page?", "加载这个网页？", "載入這個網頁？"],
  outsideWhy: [
    "It was made with text from outside, and not every browser can keep it off the network.",
    "它用到了外部文本，而并非所有浏览器都能阻止它联网。",
    "它用到了外部文字，而並非所有瀏覽器都能阻止它連網。",
  ],
  load: ["Load it", "加载", "載入"],
});
