import { defineText } from "@/i18n";

export const useText = defineText({
  soul: ["Who Hearth is", "Hearth 是谁", "Hearth 是誰"],
  soulLead: [
    "Its name, voice and manner. Empty keeps the built-in one.",
    "它的名字、语气和风格。留空则使用内置设定。",
    "它的名字、語氣和風格。留空則使用內建設定。",
  ],
  soulExample: [
    "You are Ember. Be brief, warm and a little dry.",
    "你叫小炉。回答简短、温暖，带一点幽默。",
    "你叫小爐。回答簡短、溫暖，帶一點幽默。",
  ],
  user: ["Who you are", "你是谁", "你是誰"],
  userLead: [
    "What it should know in every conversation of yours.",
    "它在与你的每次对话中都应知道的事。",
    "它在與你的每次對話中都應知道的事。",
  ],
  userExample: [
    "I cook for four, don’t eat meat, and use metric units.",
    "我给四个人做饭，不吃肉，使用公制单位。",
    "我為四個人做飯，不吃肉，使用公制單位。",
  ],
  unsaved: ["Not saved yet", "尚未保存", "尚未儲存"],
});
