/** Control and direction characters could make an action look like another, so they are spelled out. */
export const reveal = (text: string): string =>
  text.replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

/** A call's arguments as names and values. What is not a JSON object is one value with no name. */
export function argumentsOf(json: string): [name: string, value: string][] {
  try {
    const parsed: unknown = JSON.parse(json);
    // An id too long for a number here would be shown rounded.
    if (typeof parsed === "object" && parsed !== null && !Array.isArray(parsed) && !/[:,[]\s*-?\d{16}/.test(json)) {
      return Object.entries(parsed).map(([name, value]) => [
        reveal(name),
        reveal(typeof value === "string" ? value : JSON.stringify(value, null, 2)),
      ]);
    }
  } catch {
    // A model does not always write JSON.
  }
  return json ? [["", reveal(json)]] : [];
}
