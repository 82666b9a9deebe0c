import { defineText } from "@/i18n";

export const useText = defineText({
  search: ["Search documents", "搜索文档", "搜尋文件"],
  add: ["New document", "新建文档", "新增文件"],
  back: ["All documents", "全部文档", "全部文件"],
  none: ["No documents yet", "还没有文档", "還沒有文件"],
  noneWhy: [
    "Ask Hearth to save a note, a list or a recipe, or write one here.",
    "让 Hearth 保存笔记、清单或食谱，也可以在这里自己写。",
    "請 Hearth 儲存筆記、清單或食譜，也可以在這裡自己寫。",
  ],
  title: ["Title", "标题", "標題"],
  text: ["Text, in Markdown", "正文（Markdown）", "內文（Markdown）"],
  deleteTitle: ["Delete this document?", "删除这份文档？", "刪除這份文件？"],
  deleteWhy: (title: string) => [`“${title}” is erased for good.`, `“${title}”将被永久删除。`, `「${title}」將被永久刪除。`],
  changed: [
    "The document has changed since you began, so your edit was not saved. Its newest version is below.",
    "你开始编辑后文档有了改动，所以没有保存。最新版本见下方。",
    "你開始編輯後文件有了變動，所以沒有儲存。最新版本見下方。",
  ],
  overwrite: ["Replace it with mine", "用我的版本替换", "用我的版本取代"],
});
