import { Fragment } from "react";
import { argumentsOf } from "./arguments";

export function ArgumentList({ json }: { json: string }) {
  return (
    <dl className="grid grid-cols-[fit-content(30%)_minmax(0,1fr)] gap-x-4 gap-y-1.5 font-mono text-[12.5px] leading-relaxed wrap-anywhere empty:hidden">
      {argumentsOf(json).map(([name, value]) => (
        <Fragment key={name}>
          <dt className="text-soft">{name}</dt>
          <dd className="whitespace-pre-wrap">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
