import { useFormat } from "@/i18n/format";
import { gist } from "@/markdown/gist";
import { dotted, LinkRow } from "@/ui/lists";
import { type Memory, memoryAddress } from "./data";
import { useCategoryNames, useText } from "./text";

/** Says what a memory is, whose, and from when. */
export function useCaption(): (memory: Memory) => string {
  const t = useText();
  const names = useCategoryNames();
  const format = useFormat();
  return ({ kind, category = "fact", speaker, time, replaced_by }) =>
    dotted(kind === "fact" ? names[category] : t[kind], speaker, format.date(time), replaced_by && t.outdated);
}

export function MemoryRow({ memory }: { memory: Memory }) {
  const { id, kind, ref, title, text } = memory;
  return (
    <LinkRow href={kind === "document" ? `/memory/documents/${ref}` : memoryAddress(id)} detail={useCaption()(memory)}>
      {title && <b className="me-2 font-semibold">{title}</b>}
      {kind === "fact" ? text : gist(text)}
    </LinkRow>
  );
}
