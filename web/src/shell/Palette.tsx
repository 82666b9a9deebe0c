import { Keyboard, LogOut, type LucideIcon, MessageCircle, Moon, Search, SquarePen, Sun } from "lucide-react";
import { use, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { addressOf, useConversations, useSearch } from "@/features/conversations/data";
import { useText as useConversationText } from "@/features/conversations/text";
import { useLogOut } from "@/features/login/logout";
import { LanguageContext, say } from "@/i18n";
import { useFormat } from "@/i18n/format";
import { Modal } from "@/ui/Dialog";
import { isEnter } from "@/ui/Field";
import { Options, step } from "@/ui/Options";
import { theme } from "@/ui/preference";
import { Problem } from "@/ui/states";
import { groupOf, usePages } from "./pages";
import { useText } from "./text";

interface Entry {
  icon: LucideIcon;
  label: string;
  /** The words that matched. */
  detail?: string;
  note?: string;
  run: () => void;
}

/** The commands and the conversations that match what was typed. With nothing typed, the recent ones. */
function useEntries(query: string, onShortcuts: () => void) {
  const t = useText();
  const names = useConversationText();
  const format = useFormat();
  const language = use(LanguageContext);
  const logOut = useLogOut();
  const recent = useConversations().data?.slice(0, 4);
  const search = useSearch(query);

  const newChat = { icon: SquarePen, label: names.newChat, run: () => navigate("/") };
  const commands: Entry[] = [
    ...usePages().map((page) => ({
      icon: page.icon,
      label: say(page.title, language),
      note: say(groupOf(page.path)?.title ?? ["", "", ""], language),
      run: () => navigate(page.path),
    })),
    { icon: Sun, label: t.light, run: () => theme.set("light") },
    { icon: Moon, label: t.dark, run: () => theme.set("dark") },
    { icon: Keyboard, label: t.shortcuts, run: onShortcuts },
    { icon: LogOut, label: t.logOut, run: logOut.mutate },
  ];
  const conversations = ((query ? search.data?.items : recent) ?? []).map((c): Entry => ({
    icon: MessageCircle,
    label: c.title || names.untitled,
    detail: "match" in c ? String(c.match) : undefined,
    note: format.day(c.updated),
    run: () => navigate(addressOf(c.id, "seq" in c ? Number(c.seq) : undefined)),
  }));
  const matches = ({ label, note = "" }: Entry) => `${label} ${note}`.toLowerCase().includes(query.toLowerCase());
  const entries: Entry[] = query
    ? [...[newChat, ...commands].filter(matches), ...conversations]
    : [newChat, ...conversations, ...commands];
  return { entries, search };
}

export function Palette({ onClose, onShortcuts }: { onClose: () => void; onShortcuts: () => void }) {
  const t = useText();
  const [typed, setTyped] = useState("");
  const [moved, setMoved] = useState(0);
  const { entries, search } = useEntries(typed.trim(), onShortcuts);
  const active = Math.min(moved, entries.length - 1);

  function pick(index: number): void {
    if (!entries[index]) return;
    onClose();
    entries[index].run();
  }

  const options = entries.map(({ icon: Icon, label, detail, note }) => (
    <>
      <Icon className="text-soft" />
      <span className="min-w-0 flex-1 *:block *:truncate">
        <span>{label}</span>
        {detail && <span className="text-[13px] text-soft">{detail}</span>}
      </span>
      <span className="text-xs text-soft">{note}</span>
    </>
  ));
  return (
    <Modal
      label={t.palette}
      onClose={onClose}
      className="mx-auto mt-3 w-[min(38rem,100%-1.5rem)] max-w-none animate-rise rounded-2xl border bg-card sm:mt-[16dvh]"
    >
      <div className="flex items-center gap-3 border-b px-4.5">
        <Search className="text-soft" />
        <input
          role="combobox"
          aria-label={t.search}
          aria-expanded={entries.length > 0}
          aria-controls="palette"
          aria-activedescendant={active < 0 ? undefined : `palette-${active}`}
          placeholder={t.paletteHint}
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            setMoved(0);
          }}
          onKeyDown={(event) => {
            const next = step(event, active, entries.length);
            if (next !== undefined) setMoved(next);
            else if (isEnter(event)) pick(active);
            else return;
            event.preventDefault();
          }}
          className="h-14 min-w-0 flex-1 text-base outline-none"
        />
      </div>
      <Problem error={search.error} />
      {entries.length > 0 ? (
        <Options id="palette" label={t.palette} options={options} active={active} onActive={setMoved} onPick={pick} />
      ) : (
        <p className={`py-10 text-center text-sm text-soft ${search.isFetching ? "invisible" : ""}`}>{t.nothing}</p>
      )}
    </Modal>
  );
}
