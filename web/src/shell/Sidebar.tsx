import { LogOut, PanelLeft, Search, SquarePen } from "lucide-react";
import { use } from "react";
import { Link, useLocation } from "wouter";
import { ConversationList } from "@/features/conversations/ConversationList";
import { useText as useConversationText } from "@/features/conversations/text";
import { useLogOut } from "@/features/login/logout";
import { LanguageContext, say } from "@/i18n";
import { groups } from "@/pages";
import { IconButton } from "@/ui/Button";
import { Logo } from "@/ui/Logo";
import { Problem } from "@/ui/states";
import { groupOf, usePages } from "./pages";
import { Keys, shortcuts } from "./shortcuts";
import { useText } from "./text";

const row =
  "flex h-9 w-full items-center gap-2.5 rounded-lg px-2.5 text-sm font-medium hover:bg-wash/60 aria-[current]:bg-wash pointer-coarse:h-11";

export function Sidebar({ onHide, onSearch }: { onHide: () => void; onSearch: () => void }) {
  const t = useText();
  const { newChat } = useConversationText();
  const language = use(LanguageContext);
  const [path] = useLocation();
  const logOut = useLogOut();
  const current = (start: string) => (path.startsWith(start) ? "page" : undefined);
  const links = groups.map((group) => (
    <Link key={group.path} href={group.path} aria-current={current(group.path)} className={row}>
      <group.icon className="text-soft" />
      {say(group.title, language)}
    </Link>
  ));
  return (
    <div className="flex h-full flex-col pb-[env(safe-area-inset-bottom)]">
      <div className="flex h-14 shrink-0 items-center gap-2 ps-4.5 pe-2.5">
        <Logo className="size-6" />
        <span className="flex-1 pt-1 font-serif text-[22px] font-medium tracking-tight">Hearth</span>
        <IconButton icon={PanelLeft} label={t.hideSidebar} onClick={onHide} />
      </div>
      <div className="px-2.5 pt-1">
        <Link href="/" className={row}>
          <SquarePen className="text-ember" />
          {newChat}
        </Link>
        <button type="button" onClick={onSearch} className={row}>
          <Search className="text-soft" />
          {t.search}
          <span aria-hidden className="ms-auto pointer-coarse:hidden">
            <Keys keys={shortcuts.palette} />
          </span>
        </button>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-2.5">
        <ConversationList />
      </div>
      <div className="flex flex-col gap-px border-t p-2.5">
        {links.slice(0, -1)}
        <div className="flex items-center gap-px">
          {links.at(-1)}
          {usePages()
            .filter((page) => !groupOf(page.path))
            .map((page) => (
              <Link
                key={page.path}
                href={page.path}
                aria-label={say(page.title, language)}
                title={say(page.title, language)}
                aria-current={current(page.path)}
                className="grid size-8 shrink-0 place-items-center rounded-lg text-sm text-soft hover:bg-wash hover:text-ink aria-[current]:bg-wash pointer-coarse:size-10"
              >
                <page.icon />
              </Link>
            ))}
          <IconButton small icon={LogOut} label={t.logOut} onClick={() => logOut.mutate()} />
        </div>
        <Problem error={logOut.error} />
      </div>
    </div>
  );
}
