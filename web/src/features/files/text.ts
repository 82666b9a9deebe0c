import { defineText } from "@/i18n";

export const useCategoryNames = defineText({
  document: ["Documents", "文档", "文件"],
  spreadsheet: ["Spreadsheets", "表格", "試算表"],
  presentation: ["Slides", "演示文稿", "簡報"],
  image: ["Images", "图片", "圖片"],
  text: ["Text", "文本", "文字"],
  audio: ["Audio", "音频", "音訊"],
  video: ["Video", "视频", "影片"],
  archive: ["Archives", "压缩包", "壓縮檔"],
  other: ["Other", "其他", "其他"],
});

export const useText = defineText({
  search: ["Search names, tags and text", "搜索名称、标签和内容", "搜尋名稱、標籤和內容"],
  category: ["Category", "类别", "類別"],
  none: ["No files yet", "还没有文件", "還沒有檔案"],
  noneWhy: [
    "Files that you send in a chat, and those that Hearth makes for you, gather here.",
    "你在聊天中发送的文件，以及 Hearth 为你制作的文件，都会在这里。",
    "你在聊天中傳送的檔案，以及 Hearth 為你製作的檔案，都會在這裡。",
  ],
  file: ["File", "文件", "檔案"],
  upload: ["Uploaded", "上传的", "上傳的"],
  tool: ["Made by Hearth", "由 Hearth 制作", "由 Hearth 製作"],
  preview: ["Preview", "预览", "預覽"],
  noPreview: ["No preview", "无法预览", "無法預覽"],
  noPreviewWhy: ["Download the file to open it.", "请下载后打开。", "請下載後開啟。"],
  cut: [
    "This is only the start. Download the file for the rest.",
    "这里只显示开头，完整内容请下载。",
    "這裡只顯示開頭，完整內容請下載。",
  ],
  change: ["Rename or tag", "重命名或加标签", "重新命名或加標籤"],
  name: ["Name", "名称", "名稱"],
  deleteTitle: ["Delete this file?", "删除这个文件？", "刪除這個檔案？"],
  deleteWhy: (name: string) => [`“${name}” is erased for good.`, `“${name}”将被永久删除。`, `「${name}」將被永久刪除。`],
});
