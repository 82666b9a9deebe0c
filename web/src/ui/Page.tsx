import { type LucideIcon, PanelLeft } from "lucide-react";
import { type ComponentType, createContext, type ReactNode, use, useEffect } from "react";
import type { Wording } from "@/i18n";
import { IconButton } from "./Button";
import { Logo } from "./Logo";
import { useCommonText } from "./text";

/** What a feature tells the shell about one of its pages. */
export interface PageEntry {
  /** A path under a group's makes it a tab of that group; any other, an icon in the sidebar. One more segment is its `item`. */
  path: string;
  title: Wording;
  icon: LucideIcon;
  ownerOnly?: boolean;
  view: ComponentType;
}

/** Pages that share a heading, and one line in the sidebar. */
export interface PageGroup {
  path: string;
  title: Wording;
  icon: LucideIcon;
}

/** Opens the sidebar, or is null while that is in view. */
export const SidebarContext = createContext<(() => void) | null>(null);

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Hearth` : "Hearth";
  }, [title]);
}

export function TopBar({ children }: { children?: ReactNode }) {
  const t = useCommonText();
  const open = use(SidebarContext);
  return (
    <header className="flex h-14 shrink-0 items-center gap-1 px-2.5 md:px-3">
      {open && <IconButton icon={PanelLeft} label={t.menu} onClick={open} />}
      {children}
    </header>
  );
}

export function Page({
  title,
  lead,
  actions,
  children,
}: {
  title: string;
  lead?: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  useTitle(title);
  return (
    <>
      <TopBar />
      <div tabIndex={-1} className="relative flex-1 overflow-y-auto outline-none [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-4xl flex-col gap-8 px-4 pb-20 sm:px-8">
          <div className="flex flex-wrap items-end justify-between gap-4">
            <div>
              <h1 className="font-serif text-4xl tracking-tight">{title}</h1>
              {lead && <p className="mt-1.5 text-soft">{lead}</p>}
            </div>
            {actions}
          </div>
          {children}
        </div>
      </div>
    </>
  );
}

export function Section({
  title,
  lead,
  action,
  children,
}: {
  title: string;
  lead?: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="flex min-w-0 flex-col gap-3">
      <div className="flex items-end justify-between gap-4 ">
        <div>
          <h2 className="text-base font-semibold">{title}</h2>
          {lead && <p className="mt-0.5 text-sm text-soft">{lead}</p>}
        </div>
        {action && <div className="shrink-0">{action}</div>}
      </div>
      {children}
    </section>
  );
}

/** A raised surface. It holds Rows, or with `padded` anything else. */
export function Card({ padded, children }: { padded?: boolean; children: ReactNode }) {
  return <div className={`rounded-2xl border bg-card ${padded ? "flex flex-col gap-4 p-4 sm:p-5" : "divide-y"}`}>{children}</div>;
}

/** What a Card says when it has no rows. */
export const NoRows = ({ children }: { children: ReactNode }) => (
  <p className="px-5 py-6 text-center text-sm text-soft">{children}</p>
);

/** A line of a Card: what it is on the left, and its control on the right. */
export function Row({ title, detail, children }: { title: ReactNode; detail?: ReactNode; children?: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center gap-x-6 gap-y-2.5 px-4 py-3.5 sm:px-5">
      <div className="min-w-0 flex-1 basis-40 wrap-anywhere">
        <div className="font-medium">{title}</div>
        {detail && <div className="mt-0.5 text-sm text-soft">{detail}</div>}
      </div>
      {children}
    </div>
  );
}

/** The frame of the screens that come before the app: login and first run. */
export function Doorstep({ title, lead, top, children }: { title: string; lead: string; top?: ReactNode; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="flex min-h-dvh justify-center bg-radial-[120%_55%_at_50%_105%] from-ember-wash to-transparent px-5 pt-10 sm:pt-[10dvh] pb-16">
      <div className="flex w-full max-w-md flex-col gap-7">
        <div className="flex flex-col items-center text-center">
          <Logo className="mb-5 size-12" />
          <h1 className="font-serif text-4xl tracking-tight text-balance">{title}</h1>
          <p className="mt-2 text-base text-balance text-soft">{lead}</p>
          {top}
        </div>
        <div className="flex flex-col gap-4 rounded-2xl border bg-card p-5 shadow-card sm:p-6">{children}</div>
      </div>
    </main>
  );
}
