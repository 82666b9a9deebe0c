import type { EventOf, LogEvent } from "@/features/chat/log/events";
import type { Turn } from "@/features/chat/log/turns";

/** A stretch of a turn's time, in milliseconds from its start, and the event that ended it. */
export interface Span {
  event: EventOf<"intake" | "reply" | "tool_result" | "decision">;
  start: number;
  millis: number;
}

/** Lays a turn out in time. An event is logged when its work ends, and says how long that took. */
export function spansOf(turn: Turn): { spans: Span[]; total: number } {
  const at = (e: LogEvent) => Date.parse(e.time);
  const spans = turn.events.flatMap((event): Span[] => {
    if (event.kind === "intake" || event.kind === "reply" || event.kind === "tool_result") {
      const millis = event.data.millis ?? 0;
      return [{ event, start: at(event) - millis, millis }];
    }
    if (event.kind !== "decision") return [];
    const asked = turn.events.find((e) => e.kind === "approval" && e.data.id === event.data.approval);
    return asked ? [{ event, start: at(asked), millis: at(event) - at(asked) }] : [];
  });
  const origin = Math.min(...spans.map(({ start }) => start));
  const moved = spans.map((span) => ({ ...span, start: span.start - origin }));
  return { spans: moved, total: Math.max(0, ...moved.map(({ start, millis }) => start + millis)) };
}
