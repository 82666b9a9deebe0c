import { BookOpen } from "lucide-react";
import { Link } from "wouter";
import type { Schema } from "@/api/client";
import { addressOf } from "@/features/conversations/data";
import { gist } from "@/markdown/gist";
import { useText } from "../text";
import { Fold } from "./Fold";

/** How the model reads on. A person has the link. */
const handle = / \(read_more handle "[^"]*"\)$|: read_more handle "[^"]*"(?=\)$)/;

function pageOf(source: string) {
  const [kind, id = "", seq] = source.split("/");
  if (kind === "event") return { address: addressOf(id, Number(seq)), label: "openMessage" } as const;
  if (kind === "memory") return { address: `/memory/facts/${id}`, label: "openMemory" } as const;
  if (kind === "document") return { address: `/memory/documents/${id}`, label: "openDocument" } as const;
}

/** The memories that the model was given with an input. */
export function Memories({ notes }: { notes: Schema["Note"][] }) {
  const t = useText();
  const memories = notes.filter((note) => note.source);
  if (memories.length === 0) return null;
  return (
    <Fold icon={BookOpen} label={t.memories(memories.length)}>
      <ul className="grid gap-3 py-1">
        {memories.map(({ label, text, source = "" }, i) => {
          const page = pageOf(source);
          return (
            <li key={i}>
              <p className="line-clamp-2 wrap-anywhere text-ink">{gist(text.replace(handle, ""))}</p>
              <p className="mt-0.5 flex flex-wrap gap-x-2 text-xs">
                {label}
                {page && (
                  <Link href={page.address} className="link">
                    {t[page.label]}
                  </Link>
                )}
              </p>
            </li>
          );
        })}
      </ul>
    </Fold>
  );
}
