import { createContext, use } from "react";

export const languages = ["en", "zh-Hans", "zh-Hant"] as const;
export type Language = (typeof languages)[number];

/** One phrase in every language, so that a missing translation is a type error. */
export type Wording = readonly [en: string, simplified: string, traditional: string];

type Phrases = Record<string, Wording | ((...values: never[]) => Wording)>;
type Text<P extends Phrases> = {
  [K in keyof P]: P[K] extends (...values: infer V) => Wording ? (...values: V) => string : string;
};

export const LanguageContext = createContext<Language>("en");

export const say = (wording: Wording, language: Language): string => wording[languages.indexOf(language)] ?? wording[0];

/** Turns a feature's phrases into a hook that returns them in the reader's language. */
export function defineText<P extends Phrases>(phrases: P): () => Text<P> {
  const translate = (language: Language) =>
    Object.fromEntries(
      Object.entries(phrases).map(([key, phrase]) => [
        key,
        typeof phrase === "function" ? (...values: never[]) => say(phrase(...values), language) : say(phrase, language),
      ]),
    ) as Text<P>;
  const texts: Partial<Record<Language, Text<P>>> = {};
  const textIn = (language: Language) => (texts[language] ??= translate(language));
  return function useText() {
    return textIn(use(LanguageContext));
  };
}

/** Picks the first of a browser's languages that Hearth speaks. */
export function negotiate(tags: readonly string[]): Language {
  const tag = tags.find((each) => /^(en|zh)\b/i.test(each)) ?? "en";
  if (/^en/i.test(tag)) return "en";
  return new Intl.Locale(tag).maximize().script === "Hant" ? "zh-Hant" : "zh-Hans";
}

/** English only: "1 memory", "2 memories". */
export const count = (n: number, one: string, many = `${one}s`): string => `${n} ${n === 1 ? one : many}`;
