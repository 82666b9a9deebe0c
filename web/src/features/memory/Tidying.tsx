import { useMutation, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { Link } from "wouter";
import { api, byId, ok, refresh, type Schema } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { RowAction } from "@/ui/lists";
import { Card, NoRows, Row, Section } from "@/ui/Page";
import { Badge, Loaded, Notice, Problem } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { memoryAddress, useFlags } from "./data";
import { useText } from "./text";

const tones = { linked: "plain", merged: "good", conflicting: "bad", stale: "warn" } as const;

export default function Tidying() {
  const t = useText();
  const flags = useFlags();
  const runs = useQuery({ queryKey: ["memories", "tidyings"], queryFn: () => ok(api.GET("/api/consolidations")) });
  const tidy = useMutation({ mutationFn: () => ok(api.POST("/api/consolidations")), onSuccess: () => refresh("memories") });
  const now = (
    <Button small icon={Sparkles} busy={tidy.isPending} onClick={() => tidy.mutate()}>
      {t.tidyNow}
    </Button>
  );
  return (
    <>
      <Section title={t.flags} lead={t.flagsLead}>
        <Loaded query={flags}>
          {({ items }) => (
            <Card>
              {items.length === 0 && <NoRows>{t.noFlags}</NoRows>}
              {items.map((change, i) => (
                <Change key={i} change={change} />
              ))}
            </Card>
          )}
        </Loaded>
      </Section>
      <Section title={t.tidyings} lead={t.tidyingsLead} action={now}>
        <Problem error={tidy.error} />
        {tidy.isSuccess && <Notice tone="good">{t.tidied}</Notice>}
        <Loaded query={runs}>
          {({ items }) =>
            items.length === 0 ? (
              <Card>
                <NoRows>{t.noTidyings}</NoRows>
              </Card>
            ) : (
              items.map((run) => <Run key={run.id} run={run} />)
            )
          }
        </Loaded>
      </Section>
    </>
  );
}

function Run({ run: { id, time, undone, changes } }: { run: Schema["Consolidation"] }) {
  const t = useText();
  const common = useCommonText();
  const undo = () => ok(api.POST("/api/consolidations/{id}/undo", byId(id))).then(() => refresh("memories"));
  return (
    <Card>
      <Row title={useFormat().moment(time)}>
        {undone ? <Badge>{t.undone}</Badge> : <RowAction run={undo}>{common.undo}</RowAction>}
      </Row>
      {changes.map((change, i) => (
        <Change key={i} change={change} />
      ))}
    </Card>
  );
}

function Change({ change: { kind, fact, text, other, other_text } }: { change: Schema["FactChange"] }) {
  const t = useText();
  const link = "underline decoration-edge underline-offset-3 hover:decoration-ember";
  return (
    <div className="flex flex-wrap items-start gap-x-4 gap-y-2 px-4 py-3.5 sm:px-5">
      <div className="w-28">
        <Badge tone={tones[kind]}>{t[kind]}</Badge>
      </div>
      <div className="grid min-w-0 flex-1 basis-64 justify-items-start gap-1.5 wrap-anywhere">
        <Link href={memoryAddress(fact)} className={link}>
          {text}
        </Link>
        {other !== fact && (
          <Link href={memoryAddress(other)} className={link}>
            {other_text}
          </Link>
        )}
      </div>
    </div>
  );
}
