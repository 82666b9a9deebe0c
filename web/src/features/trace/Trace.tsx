import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link } from "wouter";
import { api, byId, ok } from "@/api/client";
import { useIsOwner } from "@/api/session";
import type { Turn } from "@/features/chat/log/turns";
import { useText as useUsageText } from "@/features/usage/text";
import { tokensOf } from "@/features/usage/tokens";
import { useFormat } from "@/i18n/format";
import { Figures } from "@/ui/figures";
import { SidePanel } from "@/ui/SidePanel";
import { Empty, Loaded } from "@/ui/states";
import { useText } from "./text";
import { Timeline } from "./Timeline";

interface TraceProps {
  id: string;
  turns: Turn[];
  /** The key of the turn to unfold. */
  chosen: number | "newest";
  onClose: () => void;
}

/** The trace inspector. */
export default function Trace({ id, turns, chosen, onClose }: TraceProps) {
  const t = useText();
  const owner = useIsOwner();
  const traced = turns.filter(({ events }) => events.some((e) => e.kind === "intake")).reverse();
  const unfolded = chosen === "newest" ? traced[0]?.key : chosen;
  const heading = "pt-3 text-xs font-medium text-soft";
  return (
    <SidePanel title={t.trace} onClose={onClose}>
      {traced.length === 0 ? (
        <Empty icon={Activity} title={t.none}>
          {t.noneWhy}
        </Empty>
      ) : (
        <div className="flex flex-col gap-2 overflow-y-auto px-4 pb-6 *:shrink-0">
          <h3 className={heading}>{t.whole}</h3>
          <Totals id={id} through={traced[0]?.events.at(-1)?.seq} />
          <h3 className={heading}>{t.turns}</h3>
          {traced.map((turn) => (
            <Timeline key={turn.key} turn={turn} unfolded={turn.key === unfolded} />
          ))}
          {owner && (
            <Link href="/health" className="link mt-3 self-start text-sm">
              {t.health}
            </Link>
          )}
        </div>
      )}
    </SidePanel>
  );
}

/** `through` is the newest event, so that the totals are read again with each. */
function Totals({ id, through }: { id: string; through?: number }) {
  const t = useText();
  const usage = useUsageText();
  const format = useFormat();
  const query = useQuery({
    queryKey: ["metrics", id, through],
    queryFn: () => ok(api.GET("/api/conversations/{id}/metrics", byId(id))),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ model, tool_calls }) => (
        <Figures
          small
          figures={[
            [usage.cost, format.money(model.cost)],
            [usage.tokens, format.compact(tokensOf(model))],
            [usage.cache, format.percent(model.cache_hit_rate)],
            [t.toolCalls, format.number(tool_calls)],
          ]}
        />
      )}
    </Loaded>
  );
}
