import { useState } from "react";
import type { Schema } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { useText } from "./text";

/** What the charts show of a tally. */
export interface Measure {
  of: (tally: Schema["Tally"]) => number;
  show: (value: number) => string;
}

/** The nearest round number at or above a value, whose half is round too. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

export function DayChart({ report, days, measure }: { report: Schema["SpendingReport"]; days: number; measure: Measure }) {
  const t = useText();
  const format = useFormat();
  const [pointed, setPointed] = useState<number>();
  const columns = Array.from({ length: days }, (_, i) => {
    const day = new Date(Date.parse(report.since) + i * 86_400_000).toISOString().slice(0, 10);
    const tally = report.by_day.find(({ name }) => name === day);
    return { label: format.day(`${day}T12:00`), tally, value: tally ? measure.of(tally) : 0 };
  });
  const top = ceiling(Math.max(...columns.map(({ value }) => value)));
  const read = columns[pointed ?? days - 1] ?? columns[0]!;
  return (
    <>
      <p className="flex flex-wrap items-baseline gap-x-2.5 text-sm text-soft">
        <span className="font-serif text-2xl text-ink">{measure.show(read.value)}</span>
        <span>
          {[read.label, read.tally && t.detail(read.tally.calls, format.percent(read.tally.cache_hit_rate))]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </p>
      <div className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-2 text-xs text-soft tabular-nums">
        <div aria-hidden className="-my-2 flex flex-col justify-between text-end">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{measure.show(value)}</span>
          ))}
        </div>
        <ul
          aria-label={t.byDay}
          onPointerLeave={() => setPointed(undefined)}
          className="relative flex h-44 border-y before:absolute before:inset-x-0 before:top-1/2 before:border-t before:border-line"
        >
          {columns.map(({ label, value }, i) => (
            <li
              key={i}
              onPointerEnter={() => setPointed(i)}
              className={`relative flex min-w-0 flex-1 items-end justify-center ${i === pointed ? "bg-wash/50" : ""}`}
            >
              <span className="sr-only">{`${label}: ${measure.show(value)}`}</span>
              {value > 0 && (
                <div className="min-h-0.5 w-2/3 max-w-12 rounded-t bg-ember/85" style={{ height: `${(100 * value) / top}%` }} />
              )}
            </li>
          ))}
        </ul>
        <div aria-hidden className="col-start-2 flex justify-between">
          {[0, days >> 1, days - 1].map((i) => (
            <span key={i}>{columns[i]?.label}</span>
          ))}
        </div>
      </div>
    </>
  );
}
