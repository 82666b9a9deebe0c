/** Returns the address if it is a whole web or mail address. Any other could run a script, or act on Hearth itself. */
export function safeAddress(href: string): URL | undefined {
  if (!URL.canParse(href)) return undefined;
  const url = new URL(href);
  return ["http:", "https:", "mailto:"].includes(url.protocol) ? url : undefined;
}
