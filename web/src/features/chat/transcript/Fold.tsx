import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  icon: LucideIcon;
  label: string;
  /** Whether it is open until the reader says otherwise. */
  open?: boolean;
  live?: boolean;
  children: ReactNode;
}

/** A quiet line that unfolds. */
export function Fold({ icon: Icon, label, open: usual = false, live, children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? usual;
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex h-7 items-center gap-2 rounded-md text-sm text-soft hover:text-ink"
      >
        <Icon className={live ? "animate-glow text-ember" : ""} />
        {label}
        <ChevronRight className={`-ms-1 transition-transform ${open ? "rotate-90" : ""}`} />
      </button>
      {open && <div className="ms-[7px] mt-1 border-s ps-4 text-sm text-soft">{children}</div>}
    </div>
  );
}
