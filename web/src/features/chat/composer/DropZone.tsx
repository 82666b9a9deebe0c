import { Paperclip } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useText } from "../text";

/** Takes files that are dropped anywhere in the window. */
export function DropZone({ onFiles }: { onFiles: (files: FileList) => void }) {
  const t = useText();
  const [over, setOver] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
    if (event.type === "drop") onFiles(event.dataTransfer.files);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, (event) => handle(event), listening);
    return () => listening.abort();
  }, []);

  if (!over) return null;
  return (
    <div className="pointer-events-none fixed inset-3 z-40 flex items-center justify-center gap-3 rounded-3xl border-2 border-dashed border-ember bg-paper/90 font-serif text-2xl">
      <Paperclip className="text-ember" />
      {t.drop}
    </div>
  );
}
