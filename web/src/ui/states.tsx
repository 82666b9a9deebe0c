import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CloudOff, Compass, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal, Unreachable } from "@/api/client";
import { Button } from "./Button";
import { useCommonText } from "./text";

const tones = {
  plain: { icon: Info, text: "text-soft", fill: "bg-sunk" },
  good: { icon: CircleCheck, text: "text-good", fill: "bg-good-wash" },
  warn: { icon: TriangleAlert, text: "text-warn", fill: "bg-warn-wash" },
  bad: { icon: CircleAlert, text: "text-bad", fill: "bg-bad-wash" },
};
export type Tone = keyof typeof tones;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={`inline-flex h-6 shrink-0 items-center gap-1.5 rounded-full px-2.5 text-xs font-medium ${tones[tone].fill} ${tones[tone].text}`}
    >
      <span className="size-1.5 rounded-full bg-current" />
      {children}
    </span>
  );
}

/** A sentence from the server, which marks commands with backticks. */
export function Sentence({ children }: { children: string }) {
  return children.split(/`([^`]+)`/).map((part, i) =>
    i % 2 ? (
      <code key={i} className="rounded bg-ink/7 px-1 text-[0.88em]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

export function Notice({ tone = "plain", action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  const { icon: Icon, text, fill } = tones[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={`flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl px-3.5 py-2.5 text-sm ${fill}`}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        <Icon className={`mt-[3px] ${text}`} />
        <div className="min-w-0 wrap-anywhere whitespace-pre-line">
          {typeof children === "string" ? <Sentence>{children}</Sentence> : children}
        </div>
      </div>
      {action}
    </div>
  );
}

function useMessage(error: Error | null | undefined): string | undefined {
  const t = useCommonText();
  return error instanceof Unreachable ? t.unreachable : error?.message;
}

/** Why an action failed, if it did. */
export function Problem({ error }: { error: Error | null | undefined }) {
  const message = useMessage(error);
  return message && <Notice tone="bad">{message}</Notice>;
}

export function Empty({
  icon: Icon,
  title,
  action,
  children,
}: {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-2 px-6 py-14 text-center">
      <span className="mb-2 grid size-14 place-items-center rounded-t-full rounded-b-xl bg-ember-wash pt-1 text-xl text-ember">
        <Icon />
      </span>
      <h2 className="font-serif text-2xl">{title}</h2>
      <p className="text-pretty text-soft">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

/** Stands in for something that could not be loaded. */
export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  const t = useCommonText();
  return (
    <Empty icon={CloudOff} title={t.failed} action={<Button onClick={retry}>{t.tryAgain}</Button>}>
      <Sentence>{useMessage(error) ?? ""}</Sentence>
    </Empty>
  );
}

/** Grey lines, which fade in late so that a quick load shows none. */
export function Skeleton() {
  const t = useCommonText();
  return (
    <div
      role="status"
      aria-busy
      aria-label={t.loading}
      className="grid w-full gap-3.5 py-4 transition-opacity delay-200 duration-300 starting:opacity-0"
    >
      {["w-2/5", "w-11/12", "w-4/5", "w-3/5"].map((width) => (
        <div key={width} className={`h-3.5 animate-pulse rounded-full bg-wash ${width}`} />
      ))}
    </div>
  );
}

/** Draws a query's data, or else its loading or error state. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  const t = useCommonText();
  if (query.error instanceof Refusal && query.error.status === 404)
    return (
      <Empty icon={Compass} title={t.gone}>
        {t.goneWhy}
      </Empty>
    );
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={() => void query.refetch()} /> : <Skeleton />;
}
