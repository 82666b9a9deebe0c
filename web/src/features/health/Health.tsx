import { RefreshCw } from "lucide-react";
import type { Schema } from "@/api/client";
import { Button } from "@/ui/Button";
import { Card, Page, Row } from "@/ui/Page";
import { Loaded, Notice, Problem, Sentence } from "@/ui/states";
import { useFindings, worst } from "./data";
import { Finding, LevelBadge, usePartName } from "./Finding";
import { useText } from "./text";

export default function Health() {
  const t = useText();
  const query = useFindings();
  const again = (
    <Button icon={RefreshCw} busy={query.isFetching} onClick={() => void query.refetch()}>
      {t.check}
    </Button>
  );
  return (
    <Page title={t.health} lead={t.lead} actions={again}>
      <Loaded query={query}>
        {(findings) => (query.error ? <Problem error={query.error} /> : <Report findings={findings} />)}
      </Loaded>
    </Page>
  );
}

function Report({ findings }: { findings: Schema["Finding"][] }) {
  const t = useText();
  const nameOf = usePartName();
  const parts = [...new Set(findings.map((f) => f.part))].map((name) => {
    const own = findings.filter((f) => f.part === name);
    return { name, level: worst(own), sound: own.filter((f) => f.level === "ok"), unsound: own.filter((f) => f.level !== "ok") };
  });
  const troubled = parts.filter(({ level }) => level !== "ok");
  return (
    <div className="flex flex-col gap-4">
      {troubled.length === 0 ? (
        <Notice tone="good">{t.allWell}</Notice>
      ) : (
        <Notice tone="warn">{t.attention(troubled.length)}</Notice>
      )}
      <Card>
        {[...troubled, ...parts.filter(({ level }) => level === "ok")].map(({ name, level, sound, unsound }) => (
          <Row key={name} title={nameOf(name)} detail={<Sentence>{sound.map((f) => f.text).join(" ")}</Sentence>}>
            <LevelBadge level={level} />
            {unsound.map((finding, i) => (
              <div key={i} className="basis-full">
                <Finding finding={finding} />
              </div>
            ))}
          </Row>
        ))}
      </Card>
    </div>
  );
}
