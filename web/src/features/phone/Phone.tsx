import { useState } from "react";
import { useSettings } from "@/features/settings/data";
import { SettingNamed } from "@/features/settings/SettingRow";
import { CopyLine } from "@/ui/Copy";
import { Segments } from "@/ui/Field";
import { Card, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { QrCode } from "./QrCode";
import { useText } from "./text";

const ways = ["tailscale", "proxy"] as const;

export default function Phone() {
  return (
    <Loaded query={useSettings()}>
      {(all) => <Guide valueOf={(name) => all.find(({ key }) => key === name)?.value ?? ""} />}
    </Loaded>
  );
}

function Guide({ valueOf }: { valueOf: (key: string) => string }) {
  const t = useText();
  const [way, setWay] = useState<(typeof ways)[number]>("tailscale");
  const address = valueOf("public_url");
  const local = `127.0.0.1:${valueOf("listen").split(":").at(-1)}`;
  const host = URL.canParse(address) ? new URL(address).host : "hearth.example.com";
  const commands = {
    tailscale: `tailscale serve --bg http://${local}`,
    proxy: `caddy reverse-proxy --from ${host} --to ${local}`,
  };
  return (
    <>
      <Section title={t.giveTitle} lead={t.giveLead}>
        <Card>
          <div className="flex flex-col gap-4 p-4 sm:p-5">
            <Segments label={t.way} value={way} choices={ways.map((each) => [each, t[each]])} onChange={setWay} />
            <p>{t[`${way}How`]}</p>
            <CopyLine text={commands[way]} />
          </div>
          {way === "proxy" && <SettingNamed name="trusted_proxies" title={t.proxies} detail={t.proxiesWhy} />}
        </Card>
      </Section>
      <Section title={t.tellTitle}>
        <Card>
          <SettingNamed name="public_url" title={t.address} detail={t.addressWhy} unset="https://hearth.example.com" />
        </Card>
      </Section>
      <Section title={t.scanTitle}>
        <Card padded>
          {address ? (
            <div className="flex items-center gap-6 max-sm:flex-col">
              <QrCode text={address} label={t.code(address)} />
              <div className="flex min-w-0 flex-col gap-3">
                <p className="font-medium">{t.scan}</p>
                <p className="text-sm text-soft">{t.install}</p>
                <CopyLine text={address} />
              </div>
            </div>
          ) : (
            <p className="py-2 text-center text-sm text-soft">{t.noAddress}</p>
          )}
        </Card>
      </Section>
    </>
  );
}
