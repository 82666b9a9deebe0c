import { count, defineText } from "@/i18n";

export const useText = defineText({
  none: ["No databases yet", "还没有数据库", "還沒有資料庫"],
  noneWhy: [
    "Ask Hearth to keep track of something, such as expenses or books, and browse the tables here.",
    "让 Hearth 帮你记录开支、书单之类的东西，就可以在这里浏览表格。",
    "請 Hearth 幫你記錄開支、書單之類的東西，就可以在這裡瀏覽資料表。",
  ],
  lasting: ["Lasting", "长期保存", "長期保存"],
  scratch: ["Scratch", "临时", "暫存"],
  scratchLead: [
    "Each belongs to a conversation, and is deleted with it.",
    "各属于一个对话，随对话一起删除。",
    "各屬於一個對話，隨對話一起刪除。",
  ],
  shared: ["Shared", "已共享", "已共用"],
  back: ["All databases", "全部数据库", "全部資料庫"],
  tables: ["Tables", "表", "資料表"],
  noTables: ["This database has no tables.", "这个数据库里没有表。", "這個資料庫裡沒有資料表。"],
  noRows: ["No rows.", "没有数据。", "沒有資料。"],
  rows: (n: number) => [count(n, "row"), `${n} 行`, `${n} 列`],
  view: ["View", "视图", "檢視表"],
  csv: ["Download as CSV", "下载 CSV", "下載 CSV"],
  query: ["Ask in SQL", "用 SQL 查询", "用 SQL 查詢"],
  queryLead: ["It can only read.", "只能读取。", "只能讀取。"],
  run: ["Run", "运行", "執行"],
  cut: ["There are more rows than are shown.", "还有更多行未显示。", "還有更多列未顯示。"],
  deleteTitle: (name: string) => [`Delete “${name}”?`, `删除“${name}”？`, `刪除「${name}」？`],
  deleteWhy: ["All its tables are erased for good.", "其中所有的表都将被永久删除。", "其中所有資料表都將被永久刪除。"],
});
