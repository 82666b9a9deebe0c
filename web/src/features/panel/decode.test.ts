import { expect, test } from "vitest";
import { decodeText } from "./decode";

test("text reads the same however an editor saved it", () => {
  const text = "café 你好";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), utf16, Buffer.from(utf16).swap16()])
    expect(decodeText(bytes)).toBe(text);
});

test("what is not text is refused, not garbled", () => {
  for (const bytes of [Buffer.from("café au lait", "latin1"), Buffer.from("a\0b"), Buffer.from("%PDF-1.7")])
    expect(() => decodeText(bytes)).toThrow();
});
