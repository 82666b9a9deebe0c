/** A passage of Markdown for a line or two of a list, without the commonest of its marks. */
export const gist = (text: string): string =>
  text
    .slice(0, 600)
    .replace(/^[ |:-]+$|^ *(#+|[-*>]) (\[[ x]\] )?|^\| ?|\*\*/gm, "")
    .replaceAll(" |", " ·");
