import { defineText } from "@/i18n";

export const useText = defineText({
  password: ["Password", "密码", "密碼"],
  passwordWhy: ["Changing it logs out every other browser.", "修改后，其他浏览器都会退出登录。", "變更後，其他瀏覽器都會登出。"],
  passwordChanged: ["The password was changed.", "密码已修改。", "密碼已變更。"],
  change: ["Change the password", "修改密码", "變更密碼"],
  old: ["Current password", "当前密码", "目前的密碼"],
  new: ["New password", "新密码", "新密碼"],
  newHint: ["At least 8 characters.", "至少 8 个字符。", "至少 8 個字元。"],
  tokens: ["Tokens", "令牌", "權杖"],
  tokensLead: [
    "A token lets a program use Hearth as you.",
    "令牌可让程序以你的身份使用 Hearth。",
    "權杖可讓程式以你的身分使用 Hearth。",
  ],
  noTokens: ["You have made none yet.", "还没有创建令牌。", "還沒有建立權杖。"],
  newToken: ["New token", "新建令牌", "新增權杖"],
  tokenName: ["What is it for?", "用途", "用途"],
  create: ["Create", "创建", "建立"],
  once: ["Copy it now. It won’t be shown again.", "请立即复制，之后不会再显示。", "請立即複製，之後不會再顯示。"],
  logins: ["Logged-in browsers", "已登录的浏览器", "已登入的瀏覽器"],
  browser: ["A browser", "浏览器", "瀏覽器"],
  current: ["This one", "当前", "目前"],
  since: (date: string) => [`Since ${date}`, `${date} 起`, `${date} 起`],
  revoke: ["Revoke", "撤销", "撤銷"],
  revokeTitle: (name: string) => [`Revoke “${name}”?`, `撤销“${name}”？`, `撤銷「${name}」？`],
  revokeWhy: ["Whatever uses it loses access at once.", "使用它的一方将立即失去访问权限。", "使用它的一方將立即失去存取權。"],
});
