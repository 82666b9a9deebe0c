import { type UseInfiniteQueryResult, useMutation } from "@tanstack/react-query";
import { ArrowLeft, ChevronRight, Search, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link, useSearchParams } from "wouter";
import { Button } from "./Button";
import { Empty, Problem } from "./states";
import { useCommonText } from "./text";

/** A filter that lives in the address, so that Back returns to the same list. */
export function useFilter(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  function set(value: string): void {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params.get(name) ?? "", set];
}

/** Reports its words when typing pauses. */
export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange: (words: string) => void }) {
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent((words: string) => {
    onChange(words);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => report(typed), 200);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="relative min-w-0 flex-1">
      <Search className="pointer-events-none absolute start-3 top-3 text-soft" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(e) => setTyped(e.target.value)}
        className="control ps-9.5"
      />
    </div>
  );
}

interface ChipsProps {
  label: string;
  value: string;
  choices: readonly (readonly [value: string, label: string])[];
  onChange: (value: string) => void;
}

/** Narrows a list to one of some choices. Pressing it again lets go. */
export function Chips({ label, value, choices, onChange }: ChipsProps) {
  return (
    <div
      role="group"
      aria-label={label}
      className="flex gap-1.5 [scrollbar-width:none] empty:hidden max-sm:-mx-4 max-sm:-my-1 max-sm:overflow-x-auto max-sm:px-4 max-sm:py-1 sm:flex-wrap"
    >
      {choices.map(([choice, text]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice === value ? "" : choice)}
          className="h-8 max-w-full shrink-0 truncate rounded-full border px-3 text-[13px] font-medium text-soft transition-colors hover:bg-sunk hover:text-ink aria-pressed:border-ember/40 aria-pressed:bg-ember-wash aria-pressed:text-ember"
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export const tagChoices = (tags: readonly string[]) => tags.map((tag) => [tag, `#${tag}`] as const);

/** The items of a list that was typed with commas. */
export const splitList = (text: string): string[] => text.split(/[,，、]/).flatMap((each) => each.trim() || []);

/** Small facts about something, on one line. */
export const dotted = (...parts: (string | false | 0 | undefined)[]): string => parts.filter(Boolean).join(" · ");

/** A line of a Card that leads somewhere. */
export function LinkRow({ href, detail, children }: { href: string; detail?: ReactNode; children: ReactNode }) {
  return (
    <Link
      href={href}
      className="flex items-center gap-4 px-4 py-3.5 -outline-offset-2 first:rounded-t-2xl last:rounded-b-2xl hover:bg-sunk/60 sm:px-5"
    >
      <div className="min-w-0 flex-1 wrap-anywhere">
        <div dir="auto" className="line-clamp-3">
          {children}
        </div>
        {detail && <div className="mt-0.5 text-[13px] text-soft">{detail}</div>}
      </div>
      <ChevronRight className="text-soft" />
    </Link>
  );
}

/** A Row's button. If its action fails, the reason goes on a line of its own. */
export function RowAction({ run, children }: { run: () => Promise<unknown>; children: string }) {
  const action = useMutation({ mutationFn: run });
  return (
    <>
      <Button small busy={action.isPending} onClick={() => action.mutate()}>
        {children}
      </Button>
      {action.error && (
        <div className="basis-full">
          <Problem error={action.error} />
        </div>
      )}
    </>
  );
}

export function Back({ href, children }: { href: string; children: string }) {
  return (
    <Link href={href} className="-my-3 flex h-8 items-center gap-1.5 self-start text-sm text-soft hover:text-ink">
      <ArrowLeft />
      {children}
    </Link>
  );
}

export function NoMatch() {
  const t = useCommonText();
  return (
    <Empty icon={SearchX} title={t.noMatch}>
      {t.noMatchWhy}
    </Empty>
  );
}

/** Reads the next page of a list, if it has one. */
export function More({ query }: { query: UseInfiniteQueryResult }) {
  const t = useCommonText();
  return (
    query.hasNextPage && (
      <Button look="quiet" className="self-center" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        {t.more}
      </Button>
    )
  );
}
