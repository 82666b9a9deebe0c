import { ArrowDown } from "lucide-react";
import { useCallback, useEffect } from "react";
import { useSearchParams } from "wouter";
import { IconButton } from "@/ui/Button";
import { Skeleton } from "@/ui/states";
import { sentFromThisTab } from "../actions";
import type { Log, LogState } from "../log/log";
import type { Turn } from "../log/turns";
import { useText } from "../text";
import { useScroll } from "./scroll";
import { TurnView } from "./TurnView";

export function Transcript({ log, state, turns }: { log: Log; state: LogState; turns: Turn[] }) {
  const t = useText();
  const at = Number(useSearchParams()[0].get("at")) || undefined;
  const first = state.events?.[0]?.seq;
  const older = useCallback(() => void (state.offline || log.older(at)), [log, state.offline, at]);
  const { frame, content, away, toEnd, show, handlers } = useScroll(first, older);

  const mine = turns.findLast(({ input }) => input && sentFromThisTab(input.data))?.key;
  useEffect(toEnd, [mine, toEnd]);

  // A link to a message: the log is read back to it, and then its turn is brought into view.
  const short = at !== undefined && first !== undefined && first > at && state.more;
  const linked = turns.find(({ input, events }) => [input, ...events].some((e) => e && e.seq === at))?.key;
  useEffect(() => {
    if (short) older();
  }, [short, first, older]);
  useEffect(() => {
    const turn = content.current?.querySelector("article[aria-current]");
    if (turn) show(turn);
  }, [linked, content, show]);

  const active = turns.find((turn) => turn.state !== "closed");
  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={frame}
        {...handlers}
        role="region"
        aria-label={t.transcript}
        tabIndex={0}
        className="relative h-full overflow-y-auto outline-none [overflow-anchor:none] md:[scrollbar-gutter:stable_both-edges]"
      >
        <div ref={content} className="mx-auto max-w-3xl px-4 pt-4 pb-6 text-base sm:px-7">
          {(state.more || !state.events) && <Skeleton />}
          {turns.map((turn, i) => (
            <TurnView
              key={turn.key}
              turn={turn}
              linked={turn.key === linked}
              last={i === turns.length - 1}
              draft={turn === active ? state.draft : undefined}
            />
          ))}
        </div>
      </div>
      <div className="pointer-events-none absolute inset-x-3 top-0 h-4 bg-linear-to-b from-paper to-transparent" />
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-6 bg-linear-to-t from-paper to-transparent" />
      {away && (
        <IconButton
          look="plain"
          icon={ArrowDown}
          label={t.latest}
          onClick={toEnd}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-card"
        />
      )}
      <p role="status" className="sr-only">
        {mine !== undefined && (active ? t.working : t.answered)}
      </p>
    </div>
  );
}
