import { use } from "react";
import { type Language, LanguageContext } from ".";

function formatsOf(language: Language) {
  // English readers keep their own region's dates.
  const locale = language === "en" ? (navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? "en") : language;
  const number = (options: Intl.NumberFormatOptions) => {
    let format: Intl.NumberFormat | undefined;
    return (n: number) => (format ??= new Intl.NumberFormat(locale, options)).format(n);
  };
  const date = (options: Intl.DateTimeFormatOptions) => {
    let format: Intl.DateTimeFormat | undefined;
    return (time: string | Date) => (format ??= new Intl.DateTimeFormat(locale, options)).format(new Date(time));
  };
  const dollars = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  const [cents, fractions] = [number(dollars), number({ ...dollars, maximumSignificantDigits: 2 })];
  const tenths = number({ maximumFractionDigits: 1 });
  return {
    number: number({}),
    compact: number({ notation: "compact", maximumFractionDigits: 1 }),
    percent: number({ style: "percent" }),
    money: (usd: number) => (usd > 0 && usd < 0.01 ? fractions(usd) : cents(usd)),
    millis: (ms: number) => (ms < 1 ? "<1 ms" : ms < 1000 ? `${Math.round(ms)} ms` : `${tenths(ms / 1000)} s`),
    bytes: (n: number) =>
      n < 1e3
        ? `${n} B`
        : n < 1e6
          ? `${Math.round(n / 1e3)} kB`
          : n < 1e7
            ? `${tenths(n / 1e6)} MB`
            : n < 1e9
              ? `${Math.round(n / 1e6)} MB`
              : `${tenths(n / 1e9)} GB`,
    day: date({ month: "short", day: "numeric" }),
    date: date({ dateStyle: "medium" }),
    time: date({ timeStyle: "short" }),
    moment: date({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
  };
}

const made: Partial<Record<Language, ReturnType<typeof formatsOf>>> = {};
const formatsIn = (language: Language) => (made[language] ??= formatsOf(language));

/** Numbers, money and dates as the reader writes them. */
export const useFormat = () => formatsIn(use(LanguageContext));
