import { Blocks } from "lucide-react";
import { useFindings, worst } from "@/features/health/data";
import { Finding, LevelBadge, usePartName } from "@/features/health/Finding";
import { Switch } from "@/ui/Field";
import { Card, Row } from "@/ui/Page";
import { Badge, Empty, Loaded, Problem } from "@/ui/states";
import { type Setting, useSave, useSettings } from "./data";
import { SettingRow } from "./SettingRow";
import { useText } from "./text";

const reportedUnder: Record<string, string> = { acme: "address" };

/** An integration is any section of the settings with a key `enabled`. Its status is the doctor's part of that name. */
export default function Integrations() {
  const t = useText();
  return (
    <Loaded query={useSettings()}>
      {(all) => {
        const switches = all.filter(({ key, type }) => type === "bool" && key.endsWith(".enabled"));
        if (switches.length === 0) {
          return (
            <Empty icon={Blocks} title={t.noIntegrations}>
              {t.noIntegrationsWhy}
            </Empty>
          );
        }
        return (
          <div className="flex flex-col gap-4">
            <p className="text-soft">{t.integrationsLead}</p>
            {switches.map((each) => (
              <Integration key={each.key} power={each} all={all} />
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}

function Integration({ power, all }: { power: Setting; all: Setting[] }) {
  const t = useText();
  const save = useSave();
  const name = power.key.replace(/\.enabled$/, "");
  const title = usePartName()(name);
  const on = power.value === "true";
  const findings = useFindings().data?.filter(({ part }) => part === (reportedUnder[name] ?? name)) ?? [];
  const remarks = on ? findings.filter(({ level }) => level !== "ok") : [];
  return (
    <Card>
      <Row title={title} detail={power.doc}>
        <div className="flex items-center gap-3">
          {on && findings.length > 0 ? <LevelBadge level={worst(findings)} /> : <Badge>{on ? t.on : t.off}</Badge>}
          <Switch
            label={title}
            on={on}
            disabled={power.source === "env"}
            onChange={(next) => save.mutate({ [power.key]: String(next) })}
          />
        </div>
        <div className="flex basis-full flex-col gap-2 empty:hidden">
          <Problem error={save.error} />
          {remarks.map((finding, i) => (
            <Finding key={i} finding={finding} />
          ))}
        </div>
      </Row>
      {on &&
        all.map(
          (setting) =>
            setting !== power && setting.key.startsWith(`${name}.`) && <SettingRow key={setting.key} setting={setting} />,
        )}
    </Card>
  );
}
