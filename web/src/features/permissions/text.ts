import { defineText } from "@/i18n";

export const useText = defineText({
  waiting: ["Waiting for you", "等你回应", "等你回應"],
  noneWaiting: ["Nothing is waiting for your yes.", "没有等待你同意的操作。", "沒有等待你同意的操作。"],
  grants: ["Always allowed", "始终允许", "一律允許"],
  grantsLead: ["What Hearth may do without asking again.", "Hearth 无需再次询问就能做的事。", "Hearth 不必再次詢問就能做的事。"],
  noGrants: [
    "When you answer “Always allow”, it is listed here.",
    "选择“始终允许”后，会列在这里。",
    "選擇「一律允許」後，會列在這裡。",
  ],
  revoke: ["Revoke", "撤销", "撤銷"],

  rules: ["Rules on tools", "工具规则", "工具規則"],
  rulesLead: ["Deny beats ask, and ask beats allow.", "拒绝优先于询问，询问优先于允许。", "拒絕優先於詢問，詢問優先於允許。"],
  noRules: [
    "With no rule, Hearth asks before anything grave, and before acting outwardly or lastingly on text from outside.",
    "没有规则时，Hearth 会在重大操作前询问；读过外部文本后，对外或长期生效的操作也会询问。",
    "沒有規則時，Hearth 會在重大操作前詢問；讀過外部文字後，對外或長期生效的操作也會詢問。",
  ],
  newRule: ["New rule", "新建规则", "新增規則"],
  name: ["Name", "名称", "名稱"],
  nameHint: ["Small letters, digits, - and _.", "小写字母、数字、- 和 _。", "小寫字母、數字、- 和 _。"],
  nameTaken: ["Another rule has this name.", "已有同名的规则。", "已有同名的規則。"],
  action: ["Action", "动作", "動作"],
  deny: ["Deny", "拒绝", "拒絕"],
  ask: ["Ask", "询问", "詢問"],
  allow: ["Allow", "允许", "允許"],
  allowWhy: [
    "These tools will run unasked, even after Hearth has read text from outside.",
    "即使 Hearth 读过外部文本，这些工具也会直接运行。",
    "即使 Hearth 讀過外部文字，這些工具也會直接執行。",
  ],
  tools: ["Tools", "工具", "工具"],
  everyTool: ["Every tool", "所有工具", "所有工具"],
  toolsHint: [
    "Names or groups, with commas; * stands for any letters.",
    "名称或分组，用逗号分隔；* 代表任意字符。",
    "名稱或群組，以逗號分隔；* 代表任意字元。",
  ],
  addTool: ["Add a tool", "添加工具", "加入工具"],
  group: (name: string) => [`${name} (the whole group)`, `${name}（整组）`, `${name}（整組）`],
  people: ["People or roles", "成员或角色", "成員或角色"],
  channels: ["Channels", "渠道", "管道"],
  profiles: ["Profiles", "配置", "設定檔"],
  any: ["Any", "不限", "不限"],
  deleteRule: (name: string) => [`Delete the rule “${name}”?`, `删除规则“${name}”？`, `刪除規則「${name}」？`],
  deleteRuleWhy: [
    "The other rules and the defaults then decide.",
    "之后由其他规则和默认设置决定。",
    "之後由其他規則和預設值決定。",
  ],

  auditLead: [
    "What became of each tool call. The record holds no text, and outlives its conversation.",
    "每次工具调用的结果。记录不含文本，对话删除后仍会保留。",
    "每次工具呼叫的結果。紀錄不含文字，對話刪除後仍會保留。",
  ],
  noAudit: ["No tool has been used yet", "还没有用过工具", "還沒有用過工具"],
  exposed: ["after outside text", "读过外部文本", "讀過外部文字"],
});

/** The server's words for an effect, and for the end of an approval. */
export const useAuditWords = defineText({
  read: ["Reads", "读取", "讀取"],
  local: ["Local change", "本地改动", "本機變更"],
  outward: ["Outward", "对外", "對外"],
  lasting: ["Lasting", "长期生效", "長期生效"],
  grave: ["Grave", "重大", "重大"],
  allow: ["allowed when asked", "询问后允许", "詢問後允許"],
  deny: ["denied when asked", "询问后拒绝", "詢問後拒絕"],
  withdrawn: ["request withdrawn", "请求已撤回", "請求已撤回"],
  expired: ["request expired", "请求已过期", "請求已過期"],
});
