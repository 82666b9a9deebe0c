import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ok, type Schema } from "@/api/client";
import { Finding } from "@/features/health/Finding";
import { SettingNamed } from "@/features/settings/SettingRow";
import { Button } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { Segments } from "@/ui/Field";
import { Card, Section } from "@/ui/Page";
import { Loaded, Notice, Problem } from "@/ui/states";
import { QrCode } from "./QrCode";
import { useText } from "./text";

type Reach = Schema["Reachability"];

const ways = ["tailscale", "proxy", "acme"] as const;

export default function Phone() {
  const t = useText();
  const query = useQuery({
    queryKey: ["reach"],
    queryFn: () => ok(api.GET("/api/reach")),
    refetchInterval: ({ state }) => state.data?.acme.state === "starting" && 1000,
  });
  return (
    <Loaded query={query}>
      {(reach) => (
        <>
          <Section title={t.giveTitle} lead={t.giveLead}>
            <Ways reach={reach} />
          </Section>
          <Section title={t.tellTitle}>
            <Card>
              <SettingNamed name="public_url" title={t.address} detail={t.addressWhy} unset="https://hearth.example.com" />
              {reach.public_url && <AddressTest reach={reach} />}
            </Card>
          </Section>
          <Section title={t.scanTitle}>
            <Card padded>
              {reach.public_url ? (
                <Invitation address={reach.public_url} />
              ) : (
                <p className="py-2 text-center text-sm text-soft">{t.noAddress}</p>
              )}
            </Card>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Ways({ reach: { acme, port, public_url } }: { reach: Reach }) {
  const t = useText();
  const [way, setWay] = useState<(typeof ways)[number]>(acme.state === "off" ? "tailscale" : "acme");
  const host = URL.canParse(public_url) ? new URL(public_url).host : "hearth.example.com";
  const commands = {
    tailscale: `tailscale serve --bg ${port}`,
    proxy: `caddy reverse-proxy --from ${host} --to 127.0.0.1:${port}`,
  };
  return (
    <Card>
      <div className="flex flex-col gap-4 p-4 sm:p-5">
        <Segments label={t.way} value={way} choices={ways.map((each) => [each, t[each]])} onChange={setWay} />
        <p>{t[`${way}How`]}</p>
        {way !== "acme" && <CopyLine text={commands[way]} />}
        {way === "acme" && acme.state !== "off" && (
          <Notice tone={({ starting: "plain", ready: "good", failed: "bad" } as const)[acme.state]}>
            {acme.error ?? t[acme.state]}
          </Notice>
        )}
      </div>
      {way === "proxy" && <SettingNamed name="trusted_proxies" title={t.proxies} detail={t.proxiesWhy} />}
      {way === "acme" && <SettingNamed name="acme.enabled" title={t.serve} detail={t.serveWhy} />}
    </Card>
  );
}

/** Has Hearth call itself at its public address. */
function AddressTest({ reach }: { reach: Reach }) {
  const t = useText();
  // Only on request: the address may be anywhere.
  const test = useQuery({
    queryKey: ["reach-test", reach.public_url, reach.acme.state],
    queryFn: () => ok(api.POST("/api/reach/test")),
    enabled: false,
    gcTime: 0,
  });
  return (
    <div className="flex flex-col gap-2 p-4 sm:px-5">
      {test.data?.findings.map((finding, i) => (
        <Finding key={i} finding={finding} />
      ))}
      <Problem error={test.error} />
      <Button className="self-start" busy={test.isFetching} onClick={() => void test.refetch()}>
        {t.test}
      </Button>
    </div>
  );
}

function Invitation({ address }: { address: string }) {
  const t = useText();
  return (
    <div className="flex items-center gap-6 max-sm:flex-col">
      <QrCode text={address} label={t.code(address)} />
      <div className="flex min-w-0 flex-col gap-3">
        <p className="font-medium">{t.scan}</p>
        <p className="text-sm text-soft">{t.install}</p>
        <CopyLine text={address} />
      </div>
    </div>
  );
}
