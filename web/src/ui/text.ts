import { defineText } from "@/i18n";

/** Words that any page may need. */
export const useCommonText = defineText({
  cancel: ["Cancel", "取消", "取消"],
  close: ["Close", "关闭", "關閉"],
  save: ["Save", "保存", "儲存"],
  saved: ["Saved", "已保存", "已儲存"],
  copy: ["Copy", "复制", "複製"],
  copied: ["Copied", "已复制", "已複製"],
  loading: ["Loading", "加载中", "載入中"],
  tryAgain: ["Try again", "重试", "重試"],
  failed: ["That didn’t load", "加载失败", "載入失敗"],
  menu: ["Open the sidebar", "打开侧边栏", "開啟側邊欄"],
  table: ["Table", "表格", "表格"],
  image: ["Image", "图片", "圖片"],
  task: ["Done", "已完成", "已完成"],
  unreachable: [
    "Hearth can’t be reached. Check that it is running, and your connection.",
    "无法连接到 Hearth。请确认它正在运行，并检查网络。",
    "無法連線到 Hearth。請確認它正在執行，並檢查網路。",
  ],
});
