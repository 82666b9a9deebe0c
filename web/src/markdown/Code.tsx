import { lazy, Suspense } from "react";
import { CopyButton } from "@/ui/Copy";

/** Colouring is redone as a block streams in, which past this many characters would be felt. */
const longest = 20_000;

interface CodeProps {
  code: string;
  language: string;
}

const Coloured = lazy(() =>
  import("./highlight").then(
    ({ highlight }) => ({ default: ({ code, language }: CodeProps) => highlight(code, language) }),
    () => ({ default: ({ code }: CodeProps) => code }),
  ),
);

export function Code({ code, language }: CodeProps) {
  return (
    <figure className="overflow-hidden rounded-xl border bg-sunk">
      <figcaption className="flex items-center justify-between ps-4 pe-1 pt-1 text-xs font-medium text-soft">
        <span className="truncate">{language}</span>
        <CopyButton text={code} />
      </figcaption>
      <pre tabIndex={0} className="overflow-x-auto px-4 pb-3.5 text-[13px] leading-relaxed -outline-offset-2">
        <code>
          <Suspense fallback={code}>
            {language && code.length < longest ? <Coloured code={code} language={language} /> : code}
          </Suspense>
        </code>
      </pre>
    </figure>
  );
}
