import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, ok, type Schema } from "@/api/client";
import { saveSettings } from "@/features/settings/data";
import { Button } from "@/ui/Button";
import { Field, Form, Select } from "@/ui/Field";
import { Problem } from "@/ui/states";
import { useText } from "./text";

type Provider = Schema["ProviderStatus"];

interface ConnectProps {
  providers: Provider[];
  /** Whether the tested model becomes the one that answers. */
  makeMain: boolean;
  onDone: () => void;
}

/** Takes a provider's key or address, and stores it only once a real call has worked. */
export function Connect({ providers, makeMain, onDone }: ConnectProps) {
  const t = useText();
  const [name, setName] = useState(providers[0]?.name ?? "");
  const provider = providers.find((each) => each.name === name);
  return (
    <div className="grid gap-4">
      {providers.length > 1 && (
        <Select label={t.provider} value={name} choices={providers.map((each) => [each.name, each.label])} onChange={setName} />
      )}
      {provider && <Details key={name} provider={provider} makeMain={makeMain} onDone={onDone} />}
    </div>
  );
}

function Details({ provider, makeMain, onDone }: Omit<ConnectProps, "providers"> & { provider: Provider }) {
  const t = useText();
  const [key, setKey] = useState("");
  const [url, setUrl] = useState("");
  const [model, setModel] = useState("");
  const [more, setMore] = useState(!provider.needs_key || !provider.url);
  const connect = useMutation({
    async mutationFn() {
      const body = { model: [provider.name, model.trim()].filter(Boolean).join("/"), api_key: key.trim(), url: url.trim() };
      const test = await ok(api.POST("/api/models/test", { body }));
      if (!test.ok) throw new Error(test.error);
      // A server with no key counts as set up only once its address is stored.
      const address = body.url || (provider.needs_key || provider.configured ? "" : provider.url);
      const values = [
        [provider.key_setting, body.api_key],
        [provider.url_setting, address],
        ["model", makeMain ? test.model : ""],
      ];
      await saveSettings(Object.fromEntries(values.filter(([setting, value]) => setting && value)) as Record<string, string>);
    },
    onSuccess: onDone,
  });
  const plain = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };
  return (
    <Form onSubmit={connect.mutate} className="grid gap-4">
      {provider.key_setting && (
        <Field
          {...plain}
          label={t.key}
          hint={t.keyHint}
          type="password"
          placeholder={provider.has_key ? t.keyKept : provider.needs_key ? "" : t.optional}
          required={provider.needs_key && !provider.has_key && !url}
          value={key}
          onChange={setKey}
        />
      )}
      {more ? (
        <>
          <Field
            {...plain}
            label={t.address}
            inputMode="url"
            placeholder={provider.url}
            required={!provider.url}
            value={url}
            onChange={setUrl}
          />
          <Field
            {...plain}
            label={t.modelName}
            placeholder={(!url && provider.default_model) || t.firstModel}
            value={model}
            onChange={setModel}
          />
        </>
      ) : (
        <button type="button" onClick={() => setMore(true)} className="link justify-self-start text-sm">
          {t.more}
        </button>
      )}
      <Problem error={connect.error} />
      <Button type="submit" look="primary" busy={connect.isPending}>
        {t.test}
      </Button>
    </Form>
  );
}
