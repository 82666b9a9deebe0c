import { useEffect, useEffectEvent } from "react";
import { useText as useConversationText } from "@/features/conversations/text";
import { Dialog } from "@/ui/Dialog";
import { useText } from "./text";

/** Mod is Command on Apple's machines, and Control elsewhere. */
export const shortcuts = {
  palette: "Mod K",
  newChat: "Mod Shift O",
  toggleSidebar: "Mod B",
  focus: "Shift Escape",
  shortcuts: "Mod /",
};
type Name = keyof typeof shortcuts;

/** The keys that the message box handles itself. */
const composerKeys = { send: "Enter", newLine: "Shift Enter", stop: "Escape", commands: "/" };

const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

export function useShortcuts(actions: Record<Name, () => void>): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const shift = event.shiftKey && event.key !== "/"; // many layouts need Shift for the slash itself
    const pressed = [(apple ? event.metaKey : event.ctrlKey) && "Mod", event.altKey && "Alt", shift && "Shift", event.key]
      .filter(Boolean)
      .join(" ");
    const name = (Object.keys(shortcuts) as Name[]).find((each) => shortcuts[each].toLowerCase() === pressed.toLowerCase());
    if (!name) return;
    event.preventDefault();
    event.stopPropagation();
    actions[name]();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("keydown", (event) => handle(event), { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}

export function Keys({ keys }: { keys: string }) {
  const names: Record<string, string> = { Mod: apple ? "⌘" : "Ctrl", Escape: "Esc" };
  return (
    <span className="flex gap-1">
      {keys.split(" ").map((key) => (
        <kbd
          key={key}
          className="grid h-5 min-w-5 place-items-center rounded-[5px] border border-edge/60 px-1 font-sans text-[11px] font-medium text-soft"
        >
          {names[key] ?? key}
        </kbd>
      ))}
    </span>
  );
}

export function ShortcutList({ onClose }: { onClose: () => void }) {
  const t = { ...useText(), newChat: useConversationText().newChat };
  const all = { ...shortcuts, ...composerKeys };
  return (
    <Dialog title={t.shortcuts} onClose={onClose}>
      <ul className="divide-y text-sm">
        {(Object.keys(all) as (keyof typeof all)[]).map((name) => (
          <li key={name} className="flex items-center justify-between py-2.5">
            {t[name]}
            <Keys keys={all[name]} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
