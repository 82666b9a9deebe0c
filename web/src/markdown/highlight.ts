import type { RootContent } from "hast";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import { common, createLowlight } from "lowlight";
import { createElement, type ReactNode } from "react";

const lowlight = createLowlight({ ...common, dockerfile });

function draw(node: RootContent, key: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return createElement("span", { key, className: (node.properties.className as string[]).join(" ") }, node.children.map(draw));
}

/** Returns code as coloured spans, or as it is if the language is unknown. */
export function highlight(code: string, language: string): ReactNode {
  return lowlight.registered(language) ? lowlight.highlight(language, code).children.map(draw) : code;
}
