import { Plus } from "lucide-react";
import { useState } from "react";
import type { Schema } from "@/api/client";
import { SettingNamed } from "@/features/settings/SettingRow";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Card, Row, Section } from "@/ui/Page";
import { Badge, Loaded, Notice, Sentence } from "@/ui/states";
import { Connect } from "./Connect";
import { connectable, efforts, offeredBy, useModels } from "./data";
import { LocalModel } from "./LocalModel";
import { useText } from "./text";

type Overview = Schema["ModelOverview"];

const jobs = [
  ["main", "model"],
  ["lite", "lite_model"],
  ["planning", "planning_model"],
] as const;

export default function Models() {
  const t = useText();
  const asked = useModels(true).data;
  return (
    <Loaded query={useModels()}>
      {(overview) => (
        <>
          {overview.main.problem && <Notice tone="warn">{overview.main.problem}</Notice>}
          <Providers overview={asked ?? overview} asked={!!asked} />
          <Local />
          <Section title={t.inUse}>
            <Card>
              {jobs.map(([job, key]) => (
                <SettingNamed
                  key={job}
                  name={key}
                  title={t[job]}
                  detail={t[`${job}Why`]}
                  unset={overview[job].name || t.none}
                  suggestions={offeredBy(asked)}
                />
              ))}
              <SettingNamed
                name="thinking"
                title={t.thinking}
                detail={t.thinkingWhy}
                choices={efforts.map((effort) => [effort, t[effort]])}
              />
            </Card>
          </Section>
        </>
      )}
    </Loaded>
  );
}

/** `asked` says whether the providers have been asked for their models, which tells whether they work. */
function Providers({ overview, asked }: { overview: Overview; asked: boolean }) {
  const t = useText();
  const [offering, setOffering] = useState<Overview["providers"]>();
  const close = () => setOffering(undefined);
  const connected = connectable(overview).filter((provider) => provider.configured || provider.models?.length);
  const add = (
    <Button small icon={Plus} onClick={() => setOffering(connectable(overview))}>
      {t.add}
    </Button>
  );
  return (
    <Section title={t.providers} lead={t.providersLead} action={add}>
      <Card>
        {connected.length === 0 && <p className="px-5 py-6 text-center text-sm text-soft">{t.noProviders}</p>}
        {connected.map((provider) => (
          <Row key={provider.name} title={provider.label} detail={<Sentence>{provider.problem ?? provider.url ?? ""}</Sentence>}>
            <div className="flex items-center gap-3">
              {asked && <Status provider={provider} />}
              <Button small onClick={() => setOffering([provider])}>
                {t.change}
              </Button>
            </div>
          </Row>
        ))}
      </Card>
      {offering && (
        <Dialog title={offering.length === 1 ? offering[0]!.label : t.connectTitle} onClose={close}>
          <Connect providers={offering} makeMain={overview.main.name === ""} onDone={close} />
        </Dialog>
      )}
    </Section>
  );
}

function Local() {
  const t = useText();
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <Card>
      <Row title={t.localTitle} detail={t.localLead}>
        <Button small onClick={() => setOpen(true)}>
          {t.localChoose}
        </Button>
        {open && (
          <Dialog title={t.local} onClose={close}>
            <LocalModel onDone={close} />
          </Dialog>
        )}
      </Row>
    </Card>
  );
}

function Status({ provider }: { provider: Schema["ProviderStatus"] }) {
  const t = useText();
  if (provider.problem) return <Badge tone="bad">{t.trouble}</Badge>;
  return provider.cooldowns.length > 0 ? <Badge tone="warn">{t.resting}</Badge> : <Badge tone="good">{t.connected}</Badge>;
}
