import { ArrowDown, ArrowUp } from "lucide-react";
import type { Schema } from "@/api/client";
import { NoRows } from "@/ui/Page";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

export interface Order {
  sort: string;
  descending: boolean;
}

interface GridProps extends Pick<Schema["Rows"], "columns" | "rows"> {
  order?: Order;
  /** Makes the headings buttons. */
  onOrder?: (order: Order) => void;
}

export function Grid({ columns, rows, order, onOrder }: GridProps) {
  const t = useText();
  const numeric = columns.map((_, i) => typeof rows.find((row) => row[i] !== null)?.[i] === "number");
  const direction = order?.descending ? "descending" : "ascending";
  return (
    <div
      role="group"
      aria-label={useCommonText().table}
      tabIndex={0}
      className="max-h-[60dvh] overflow-auto rounded-2xl border bg-card"
    >
      <table className="w-full text-sm">
        <thead className="sticky top-0 bg-sunk">
          <tr>
            {columns.map((name, i) => {
              const sorted = order?.sort === name;
              return (
                <th
                  key={i}
                  aria-sort={sorted ? direction : undefined}
                  className={`h-10 px-4 font-semibold whitespace-nowrap ${numeric[i] ? "text-end" : "text-start"}`}
                >
                  {onOrder ? (
                    <button
                      type="button"
                      onClick={() => onOrder({ sort: name, descending: sorted && !order.descending })}
                      className="inline-flex h-8 items-center gap-1 hover:text-ember"
                    >
                      {name}
                      {sorted && (order.descending ? <ArrowDown /> : <ArrowUp />)}
                    </button>
                  ) : (
                    name
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, r) => (
            <tr key={r} className="border-t">
              {(row as (string | number | null)[]).map((value, i) => (
                <td key={i} className={`px-4 py-2 align-top ${numeric[i] ? "text-end tabular-nums" : ""}`}>
                  <span className="inline-block w-max max-w-sm wrap-anywhere whitespace-pre-wrap">
                    {value ?? <i className="text-soft">null</i>}
                  </span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <NoRows>{t.noRows}</NoRows>}
    </div>
  );
}
