import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, ok, refresh, type Schema } from "@/api/client";
import { Ask } from "@/ui/Ask";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { dotted } from "@/ui/lists";
import { Card, NoRows, Row, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

type Secret = Schema["NamedSecret"];

export default function Secrets() {
  const t = useText();
  const common = useCommonText();
  const [edited, setEdited] = useState<Secret>();
  const query = useQuery({ queryKey: ["secrets"], queryFn: () => ok(api.GET("/api/secrets")) });
  const remove = (name: string) =>
    ok(api.DELETE("/api/secrets/{name}", { params: { path: { name } } })).then(() => refresh("secrets"));
  const add = (
    <Button small icon={Plus} onClick={() => setEdited({ name: "", host: "" })}>
      {t.newSecret}
    </Button>
  );
  return (
    <Section title={t.secrets} lead={t.secretsLead} action={add}>
      <Loaded query={query}>
        {({ items }) => (
          <Card>
            {items.length === 0 && <NoRows>{t.noSecrets}</NoRows>}
            {items.map((secret) => (
              <Row key={secret.name} title={secret.name} detail={dotted(secret.host, secret.header)}>
                <div className="flex gap-1">
                  <IconButton small icon={Pencil} label={common.edit} onClick={() => setEdited(secret)} />
                  <Ask icon={Trash2} verb={common.delete} title={t.deleteSecret(secret.name)} run={() => remove(secret.name)}>
                    {t.deleteSecretWhy}
                  </Ask>
                </div>
              </Row>
            ))}
          </Card>
        )}
      </Loaded>
      {edited && <SecretForm old={edited} others={query.data?.items ?? []} onClose={() => setEdited(undefined)} />}
    </Section>
  );
}

function SecretForm({ old, others, onClose }: { old: Secret; others: Secret[]; onClose: () => void }) {
  const t = useText();
  const [typed, setTyped] = useState({ header: "", format: "", ...old, value: "" });
  const field = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
    autoCapitalize: "off",
    spellCheck: false,
  });
  const save = useMutation({
    async mutationFn() {
      const { name, ...body } = typed;
      if (!old.name && others.some((other) => other.name === name)) throw new Error(t.nameTaken);
      await ok(api.PUT("/api/secrets/{name}", { params: { path: { name } }, body }));
      await refresh("secrets");
    },
  });
  return (
    <Confirm title={old.name || t.newSecret} verb={useCommonText().save} action={save} onClose={onClose}>
      {!old.name && <Field label={t.name} required {...field("name")} />}
      <Field label={t.host} hint={t.hostHint} required placeholder="api.example.com" {...field("host")} />
      <Field label={t.value} hint={t.valueHint} required type="password" autoComplete="new-password" {...field("value")} />
      <div className="grid grid-cols-2 gap-3">
        <Field label={t.header} placeholder="Authorization" {...field("header")} />
        <Field
          label={t.format}
          placeholder={/^(authorization)?$/i.test(typed.header) ? "Bearer {}" : "{}"}
          {...field("format")}
        />
      </div>
    </Confirm>
  );
}
