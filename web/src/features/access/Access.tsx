import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, byId, ok, refresh, type Schema } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { Confirm } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Card, NoRows, Row, Section } from "@/ui/Page";
import { Badge, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { browserName } from "./browser";
import { useText } from "./text";

type Credential = Schema["Credential"];

export default function Access() {
  const t = useText();
  const query = useQuery({ queryKey: ["credentials"], queryFn: () => ok(api.GET("/api/credentials")) });
  return (
    <Loaded query={query}>
      {({ items }) => (
        <>
          <Password />
          <Tokens tokens={items.filter(({ kind }) => kind === "token")} />
          <Section title={t.logins}>
            <Card>{items.map((each) => each.kind === "login" && <CredentialRow key={each.id} credential={each} />)}</Card>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Password() {
  const t = useText();
  const common = useCommonText();
  const [typed, setTyped] = useState<Schema["PasswordChange"]>();
  const change = useMutation({
    mutationFn: () => ok(api.PUT("/api/password", { body: typed! })),
    onSuccess: () => refresh("credentials"),
  });
  const open = () => {
    change.reset();
    setTyped({ old: "", new: "" });
  };
  return (
    <Card>
      <Row title={t.password} detail={<span role="status">{change.isSuccess ? t.passwordChanged : t.passwordWhy}</span>}>
        <Button onClick={open}>{t.change}</Button>
        {typed && (
          <Confirm title={t.change} verb={common.save} action={change} onClose={() => setTyped(undefined)}>
            <Field
              label={t.old}
              type="password"
              autoComplete="current-password"
              required
              value={typed.old}
              onChange={(old) => setTyped({ ...typed, old })}
            />
            <Field
              label={t.new}
              hint={t.newHint}
              type="password"
              autoComplete="new-password"
              required
              minLength={8}
              value={typed.new}
              onChange={(next) => setTyped({ ...typed, new: next })}
            />
          </Confirm>
        )}
      </Row>
    </Card>
  );
}

function Tokens({ tokens }: { tokens: Credential[] }) {
  const t = useText();
  const [name, setName] = useState<string>();
  const create = useMutation({
    mutationFn: () => ok(api.POST("/api/credentials", { body: { name: name! } })),
    onSuccess: () => refresh("credentials"),
  });
  const add = (
    <Button small icon={Plus} onClick={() => setName("")}>
      {t.newToken}
    </Button>
  );
  return (
    <Section title={t.tokens} lead={t.tokensLead} action={add}>
      <Card>
        {tokens.length === 0 && <NoRows>{t.noTokens}</NoRows>}
        {tokens.map((token) => (
          <CredentialRow key={token.id} credential={token.id === create.data?.id ? create.data : token} />
        ))}
      </Card>
      {name !== undefined && (
        <Confirm title={t.newToken} verb={t.create} action={create} onClose={() => setName(undefined)}>
          <Field label={t.tokenName} required maxLength={100} value={name} onChange={setName} />
        </Confirm>
      )}
    </Section>
  );
}

function CredentialRow({ credential: { id, kind, name, created, current, secret } }: { credential: Credential }) {
  const t = useText();
  const format = useFormat();
  const [asking, setAsking] = useState(false);
  const revoke = useMutation({
    mutationFn: () => ok(api.DELETE("/api/credentials/{id}", byId(id))),
    onSuccess: () => refresh("credentials"),
  });
  const title = kind === "token" ? name : browserName(name) || t.browser;
  return (
    <Row title={title} detail={t.since(format.date(created))}>
      {current ? (
        <Badge tone="good">{t.current}</Badge>
      ) : (
        <Button small onClick={() => setAsking(true)}>
          {t.revoke}
        </Button>
      )}
      {secret && (
        <div className="grid basis-full gap-1.5">
          <CopyLine text={secret} />
          <p className="text-sm text-warn">{t.once}</p>
        </div>
      )}
      {asking && (
        <Confirm title={t.revokeTitle(title)} verb={t.revoke} danger action={revoke} onClose={() => setAsking(false)}>
          <p className="text-soft">{t.revokeWhy}</p>
        </Confirm>
      )}
    </Row>
  );
}
