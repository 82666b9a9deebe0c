// In order: Edge also claims to be Chrome, Chrome to be Safari, an iPhone to be a Mac and Android to be Linux.
const browsers = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrom|CriOS/, Safari: /Safari/ };
const systems = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, macOS: /Macintosh/, Windows: /Windows/, Linux: /Linux/ };

/** Names a browser by its User-Agent, such as "Safari · iPhone". Empty if it is unknown. */
export function browserName(agent: string): string {
  return [browsers, systems]
    .flatMap((table) => Object.entries(table).find(([, sign]) => sign.test(agent))?.[0] ?? [])
    .join(" · ");
}
