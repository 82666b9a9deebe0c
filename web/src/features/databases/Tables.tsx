import { keepPreviousData, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Fragment, useState } from "react";
import { api, byId, ok, type Schema } from "@/api/client";
import { Button, buttonClass } from "@/ui/Button";
import { Form } from "@/ui/Field";
import { Chips, More, useFilter } from "@/ui/lists";
import { Card, NoRows, Section } from "@/ui/Page";
import { Loaded, Notice, Problem } from "@/ui/states";
import { TextBox } from "@/ui/TextBox";
import { Grid, type Order } from "./Grid";
import { useText } from "./text";

export function Tables({ id }: { id: string }) {
  const t = useText();
  const [chosen, choose] = useFilter("table");
  const query = useQuery({ queryKey: ["databases", id], queryFn: () => ok(api.GET("/api/databases/{id}/tables", byId(id))) });
  return (
    <Loaded query={query}>
      {({ items }) => {
        const table = items.find(({ name }) => name === chosen) ?? items[0];
        if (!table)
          return (
            <Card>
              <NoRows>{t.noTables}</NoRows>
            </Card>
          );
        return (
          <>
            <div className="flex flex-col gap-3">
              <Chips
                label={t.tables}
                value={table.name}
                choices={items.map(({ name }) => [name, name])}
                onChange={(name) => name && choose(name)}
              />
              <Rows key={table.name} id={id} table={table} />
            </div>
            <Query id={id} example={`SELECT count(*) FROM ${table.name}`} />
          </>
        );
      }}
    </Loaded>
  );
}

function Rows({ id, table: { name, rows, view } }: { id: string; table: Schema["Table"] }) {
  const t = useText();
  const [order, setOrder] = useState<Order>();
  const query = useInfiniteQuery({
    queryKey: ["databases", id, name, order],
    queryFn: ({ pageParam }) =>
      ok(api.GET("/api/databases/{id}/rows", { params: { path: { id }, query: { table: name, offset: pageParam, ...order } } })),
    initialPageParam: 0,
    getNextPageParam: ({ rows, more }, _, offset) => (more && rows.length > 0 ? offset + rows.length : undefined),
    select: ({ pages }) => ({ columns: pages[0]?.columns ?? [], rows: pages.flatMap((page) => page.rows) }),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Loaded query={query}>{(page) => <Grid {...page} order={order} onOrder={setOrder} />}</Loaded>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="text-sm text-soft">{view ? t.view : t.rows(rows)}</p>
        <More query={query} />
        <a
          href={`/api/databases/${id}/csv?${new URLSearchParams({ table: name })}`}
          download
          className={buttonClass("plain", true)}
        >
          <Download />
          {t.csv}
        </a>
      </div>
    </>
  );
}

function Query({ id, example }: { id: string; example: string }) {
  const t = useText();
  const [sql, setSql] = useState("");
  const run = useMutation({ mutationFn: () => ok(api.POST("/api/databases/{id}/query", { ...byId(id), body: { sql } })) });
  return (
    <Section title={t.query} lead={t.queryLead}>
      <Form onSubmit={() => run.mutate()} className="flex items-start gap-2">
        <TextBox
          required
          aria-label={t.query}
          placeholder={example}
          spellCheck={false}
          autoCapitalize="off"
          value={sql}
          onChange={setSql}
          className="control py-2 font-mono sm:text-sm"
        />
        <Button type="submit" busy={run.isPending}>
          {t.run}
        </Button>
      </Form>
      <Problem error={run.error} />
      {run.data?.results.map(({ columns, rows, more }, i) => (
        <Fragment key={i}>
          <Grid columns={columns} rows={rows} />
          {more && <Notice>{t.cut}</Notice>}
        </Fragment>
      ))}
    </Section>
  );
}
