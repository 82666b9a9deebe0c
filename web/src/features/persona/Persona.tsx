import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ok, refresh, type Schema } from "@/api/client";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Field";
import { Section } from "@/ui/Page";
import { Loaded, Problem } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { TextBox } from "@/ui/TextBox";
import { useText } from "./text";

/** The files that are always offered. The others show once they exist. */
const offered: Record<string, "soul" | "user"> = { "SOUL.md": "soul", "USER.md": "user" };

export default function Persona() {
  const query = useQuery({ queryKey: ["persona"], queryFn: () => ok(api.GET("/api/persona")) });
  return (
    <Loaded query={query}>
      {({ items }) => items.map((file) => (offered[file.name] || file.text) && <Editor key={file.name} file={file} />)}
    </Loaded>
  );
}

function Editor({ file }: { file: Schema["Persona"] }) {
  const t = useText();
  const common = useCommonText();
  const [edited, setEdited] = useState<string>();
  const text = edited ?? file.text;
  const changed = text !== file.text;
  const save = useMutation({
    mutationFn: () => ok(api.PUT("/api/persona/{name}", { params: { path: { name: file.name } }, body: { text } })),
    onSuccess: () => refresh("persona"),
  });
  const kind = offered[file.name];
  const title = kind ? t[kind] : file.name;
  return (
    <Section title={title} lead={kind && t[`${kind}Lead`]}>
      <Form onSubmit={save.mutate} className="flex flex-col gap-3">
        <TextBox
          aria-label={title}
          placeholder={kind && t[`${kind}Example`]}
          value={text}
          onChange={setEdited}
          className="control max-h-[60dvh] min-h-36 rounded-xl px-4 py-3 leading-relaxed"
        />
        <Problem error={save.error} />
        <div className="flex items-center gap-3 text-sm text-soft">
          <code className="flex-1 text-xs">{file.name}</code>
          <span role="status">{changed ? t.unsaved : save.isSuccess && common.saved}</span>
          <Button type="submit" look={changed ? "primary" : "plain"} disabled={!changed} busy={save.isPending}>
            {common.save}
          </Button>
        </div>
      </Form>
    </Section>
  );
}
