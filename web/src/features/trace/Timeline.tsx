import { ChevronRight } from "lucide-react";
import { only } from "@/features/chat/log/events";
import type { Turn } from "@/features/chat/log/turns";
import { useText as useChatText } from "@/features/chat/text";
import { promptOf } from "@/features/usage/tokens";
import { useFormat } from "@/i18n/format";
import { Bar } from "@/ui/figures";
import { type Span, spansOf } from "./spans";
import { useText } from "./text";

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

export function Timeline({ turn, unfolded }: { turn: Turn; unfolded: boolean }) {
  const format = useFormat();
  const { spans, total } = spansOf(turn);
  const cost = only(turn.events, "reply").reduce((sum, { data }) => sum + (data.usage?.cost ?? 0), 0);
  return (
    <details open={unfolded} ref={unfolded ? reveal : undefined} className="group rounded-xl border bg-card text-sm">
      <summary className="flex h-11 list-none items-center gap-2 rounded-xl px-3">
        <ChevronRight className="text-soft transition-transform group-open:rotate-90" />
        <span className="flex-1 truncate font-medium">{turn.input?.data.text.slice(0, 100) || "…"}</span>
        <span className="text-xs text-soft tabular-nums">
          {[format.millis(total), cost > 0 && format.money(cost)].filter(Boolean).join(" · ")}
        </span>
      </summary>
      <ol className="flex flex-col gap-3.5 border-t p-3.5">
        {spans.map((span) => (
          <SpanRow key={span.event.seq} span={span} total={total} />
        ))}
      </ol>
    </details>
  );
}

function SpanRow({ span: { event, start, millis }, total }: { span: Span; total: number }) {
  const format = useFormat();
  const { name, detail, fill } = useDescription(event);
  return (
    <li className="flex flex-col gap-1.5">
      <p className="flex justify-between gap-3">
        <span className="truncate">{name}</span>
        <span className="shrink-0 text-soft tabular-nums">{format.millis(millis)}</span>
      </p>
      <Bar from={start / total} share={Math.max(millis, 0.01) / total} fill={fill} />
      {detail && <p className="text-xs text-soft tabular-nums">{detail}</p>}
    </li>
  );
}

function useDescription(event: Span["event"]): { name: string; detail?: string; fill: string } {
  const t = useText();
  const outcomes = useChatText();
  const format = useFormat();
  switch (event.kind) {
    case "intake":
      return { name: t.recall, detail: t.notes(event.data.notes?.length ?? 0), fill: "bg-plum" };
    case "decision":
      return { name: t.approval, fill: "bg-warn" };
    case "tool_result":
      return { name: event.data.tool, detail: outcomes[event.data.outcome], fill: "bg-sky" };
    case "reply": {
      const { usage, model = "" } = event.data;
      const tokens =
        usage && t.tokens(format.number(promptOf(usage)), format.number(usage.cache_read), format.number(usage.output));
      return { name: model, detail: usage && `${tokens} · ${format.money(usage.cost)}`, fill: "bg-ember" };
    }
  }
}
