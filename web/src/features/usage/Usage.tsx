import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { api, ok, type Schema } from "@/api/client";
import { useIsOwner } from "@/api/session";
import { useText as useModelText } from "@/features/models/text";
import { SettingNamed } from "@/features/settings/SettingRow";
import { useFormat } from "@/i18n/format";
import { Segments } from "@/ui/Field";
import { Bar, Figures } from "@/ui/figures";
import { Card, Page, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { DayChart, type Measure } from "./DayChart";
import { useText } from "./text";
import { tokensOf } from "./tokens";

export default function Usage() {
  const t = useText();
  const [days, setDays] = useState(30);
  const query = useQuery({
    queryKey: ["usage", days],
    queryFn: async () => ({ days, report: await ok(api.GET("/api/usage", { params: { query: { days } } })) }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const periods = <Segments label={t.period} value={days} choices={[7, 30, 90].map((n) => [n, t.days(n)])} onChange={setDays} />;
  return (
    <Page title={t.usage} lead={t.lead} actions={periods}>
      <Loaded query={query}>
        {(data) => (
          <>
            {data.report.total.calls > 0 ? (
              <Charts {...data} />
            ) : (
              <Empty icon={ChartColumn} title={t.none}>
                {t.noneWhy}
              </Empty>
            )}
            <Caps caps={data.report.caps} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Charts({ report, days }: { report: Schema["SpendingReport"]; days: number }) {
  const t = useText();
  const { main, lite, planning } = useModelText();
  const format = useFormat();
  const { total } = report;
  const [chosen, setChosen] = useState<"cost" | "tokens">(total.cost > 0 ? "cost" : "tokens"); // local models are free
  const measure: Measure =
    chosen === "cost" ? { of: ({ cost }) => cost, show: format.money } : { of: tokensOf, show: format.compact };
  const measures = (
    <Segments
      label={t.measure}
      value={chosen}
      choices={[
        ["cost", t.cost],
        ["tokens", t.tokens],
      ]}
      onChange={setChosen}
    />
  );
  return (
    <>
      <Figures
        figures={[
          [t.cost, format.money(total.cost)],
          [t.calls, format.number(total.calls)],
          [t.tokens, format.compact(tokensOf(total))],
          [t.cache, format.percent(total.cache_hit_rate)],
        ]}
      />
      <Section title={t.byDay} action={measures}>
        <Card padded>
          <DayChart report={report} days={days} measure={measure} />
        </Card>
      </Section>
      <div className="grid gap-x-5 gap-y-8 lg:grid-cols-2">
        <Ranking title={t.byModel} tallies={report.by_model} measure={measure} />
        <Ranking title={t.byJob} tallies={report.by_job} measure={measure} names={{ main, lite, planning }} />
      </div>
    </>
  );
}

interface RankingProps {
  title: string;
  tallies: Schema["NamedTally"][];
  measure: Measure;
  names?: Record<string, string>;
}

function Ranking({ title, tallies, measure, names }: RankingProps) {
  const t = useText();
  const format = useFormat();
  const sum = tallies.reduce((n, tally) => n + measure.of(tally), 0);
  return (
    <Section title={title}>
      <Card padded>
        {tallies
          .toSorted((a, b) => measure.of(b) - measure.of(a))
          .map((tally) => (
            <div key={tally.name} className="flex flex-col gap-1.5">
              <Line name={names?.[tally.name] ?? tally.name} value={measure.show(measure.of(tally))} />
              <Bar share={measure.of(tally) / sum} />
              <p className="text-xs text-soft">{t.detail(tally.calls, format.percent(tally.cache_hit_rate))}</p>
            </div>
          ))}
      </Card>
    </Section>
  );
}

function Line({ name, value }: { name: string; value: string }) {
  return (
    <p className="flex justify-between gap-4 text-sm">
      <span className="min-w-0 font-medium wrap-anywhere">{name}</span>
      <span className="shrink-0 tabular-nums">{value}</span>
    </p>
  );
}

function Caps({ caps }: { caps: Schema["Cap"][] }) {
  const t = useText();
  const format = useFormat();
  const owner = useIsOwner();
  return (
    <Section title={t.caps} lead={t.capsLead}>
      <Card padded>
        {caps.map(({ period, covers, person, spent, limit }, i) => (
          <div key={i} className="flex flex-col gap-1.5">
            <Line
              name={[t[period], covers === "background" ? t.background : person].filter(Boolean).join(" · ")}
              value={t.of(format.money(spent), format.money(limit))}
            />
            <Bar share={spent / limit} fill={spent >= 0.8 * limit ? "bg-bad" : "bg-good"} />
          </div>
        ))}
      </Card>
      {owner && (
        <Card>
          {caps.map(
            ({ covers, period, setting }) =>
              covers === "everyone" && (
                <SettingNamed key={setting} name={setting} title={t[`${period}Cap`]} detail={t.inDollars} />
              ),
          )}
        </Card>
      )}
    </Section>
  );
}
