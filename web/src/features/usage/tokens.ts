import type { Schema } from "@/api/client";

export const promptOf = (usage: Schema["Usage"]): number => usage.input + usage.cache_read + usage.cache_write;

export const tokensOf = (usage: Schema["Usage"]): number => promptOf(usage) + usage.output;
