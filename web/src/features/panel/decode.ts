/** Returns the text at the start of a file, in UTF-8 or, with a byte order mark, UTF-16. Throws if it is not text. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true }); // the last character may be cut
  if (text.includes("\0") || text.startsWith("%PDF-")) throw new TypeError("not text");
  return text;
}
