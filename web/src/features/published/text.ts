import { defineText } from "@/i18n";

export const useText = defineText({
  lead: [
    "Anyone who has its address can read a published page.",
    "知道地址的人都能看到已发布的网页。",
    "知道網址的人都能看到已發布的網頁。",
  ],
  none: ["Nothing is published", "还没有发布网页", "還沒有發布網頁"],
  noneWhy: [
    "Ask Hearth to make a page, such as an invitation. You see it beside the chat first, and it is published only with your yes.",
    "可以让 Hearth 做一个网页，比如邀请函。你会先在聊天旁预览，同意后才会发布。",
    "可以請 Hearth 做一個網頁，例如邀請函。你會先在聊天旁預覽，同意後才會發布。",
  ],
  until: (date: string) => [`Until ${date}`, `有效期至 ${date}`, `有效至 ${date}`],
  permanent: ["Permanent", "永久", "永久"],
  open: ["Open", "打开", "開啟"],
  takeDown: ["Take down", "下线", "下架"],
  takeDownTitle: (slug: string) => [`Take down “${slug}”?`, `下线“${slug}”？`, `下架「${slug}」？`],
  takeDownWhy: [
    "Its address stops working, and the page is deleted for good.",
    "地址将失效，网页会被永久删除。",
    "網址將失效，網頁會被永久刪除。",
  ],
});
