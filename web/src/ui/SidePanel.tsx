import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./Button";
import { Modal } from "./Dialog";
import { useMedia } from "./media";
import { useCommonText } from "./text";

interface PanelProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Stands beside the chat where there is room, and over it where there is not. */
export function SidePanel({ title, wide, onClose, children }: PanelProps) {
  const t = useCommonText();
  const beside = useMedia("(width >= 75rem)");
  const panel = (
    <div className="flex h-full flex-col">
      <div className="flex h-14 shrink-0 items-center justify-between ps-4 pe-3">
        <h2 className="pt-1 font-serif text-[22px]">{title}</h2>
        <IconButton icon={X} label={t.close} onClick={onClose} />
      </div>
      {children}
    </div>
  );
  return beside ? (
    <aside aria-label={title} className={`shrink-0 border-s bg-sunk ${wide ? "w-[46%] max-w-3xl" : "w-96"}`}>
      {panel}
    </aside>
  ) : (
    <Modal
      label={title}
      onClose={onClose}
      className={`ms-auto h-dvh max-h-none w-full bg-sunk ${wide ? "max-w-2xl" : "max-w-md"}`}
    >
      {panel}
    </Modal>
  );
}
