import { FileText } from "lucide-react";
import type { Schema } from "@/api/client";
import { useCommonText } from "@/ui/text";

/** An image, or the name of a text file. Images have a fixed height, so that loading one moves nothing. */
export function Attachment({ attachment: { name, blob }, small }: { attachment: Schema["Attachment"]; small?: boolean }) {
  const t = useCommonText();
  if (blob) {
    const address = `/api/uploads/${encodeURIComponent(blob)}`;
    return (
      <a href={address} target="_blank" rel="noreferrer" className="block rounded-xl">
        <img
          src={address}
          alt={name || t.image}
          loading="lazy"
          className={`rounded-xl border bg-sunk object-cover ${small ? "size-14" : "h-44 max-w-72 min-w-16"}`}
        />
      </a>
    );
  }
  return (
    <span className="flex h-10 max-w-60 items-center gap-2 rounded-xl border bg-card px-3 text-sm">
      <FileText className="text-ember" />
      <span className="truncate">{name}</span>
    </span>
  );
}
