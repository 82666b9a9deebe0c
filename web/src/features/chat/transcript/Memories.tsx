import { BookOpen } from "lucide-react";
import { Link } from "wouter";
import type { Schema } from "@/api/client";
import { useText } from "../text";
import { Fold } from "./Fold";

/** The memories that the model was given with an input. */
export function Memories({ notes }: { notes: Schema["Note"][] }) {
  const t = useText();
  const memories = notes.filter((note) => note.source);
  if (memories.length === 0) return null;
  return (
    <Fold icon={BookOpen} label={t.memories(memories.length)}>
      <ul className="grid gap-3 py-1">
        {memories.map(({ label, text, source = "" }, i) => {
          const conversation = /^event\/(\w+)\//.exec(source)?.[1];
          return (
            <li key={i}>
              <p className="wrap-anywhere text-ink">{text}</p>
              <p className="mt-0.5 flex flex-wrap gap-x-2 text-xs">
                {label}
                {conversation && (
                  <Link href={`/c/${conversation}`} className="link">
                    {t.openSource}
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
