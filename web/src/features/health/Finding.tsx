import type { Schema } from "@/api/client";
import { Badge, Notice, Sentence } from "@/ui/states";
import type { Level } from "./data";
import { usePartNames, useText } from "./text";

const tones = { ok: "good", warning: "warn", failure: "bad" } as const;

export function usePartName(): (part: string) => string {
  const names: Record<string, string> = usePartNames();
  return (part) => names[part] ?? part.charAt(0).toUpperCase() + part.slice(1).replaceAll("_", " ");
}

export function LevelBadge({ level }: { level: Level }) {
  return <Badge tone={tones[level]}>{useText()[level]}</Badge>;
}

/** A finding with its fix. */
export function Finding({ finding: { level, text, fix } }: { finding: Schema["Finding"] }) {
  return (
    <Notice tone={tones[level]}>
      <p className="font-medium">
        <Sentence>{text}</Sentence>
      </p>
      {fix && <Sentence>{fix}</Sentence>}
    </Notice>
  );
}
