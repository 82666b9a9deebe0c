import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, ok, refresh, Refusal, type Schema } from "@/api/client";
import { Markdown } from "@/markdown/Markdown";
import { Button } from "@/ui/Button";
import { Field, Form } from "@/ui/Field";
import { splitList } from "@/ui/lists";
import { Card } from "@/ui/Page";
import { Notice, Problem } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { TextBox } from "@/ui/TextBox";
import { useText } from "./text";

interface EditorProps {
  /** The document as the server last had it. Without one, a new one is written. */
  newest?: Schema["Document"];
  onClose: (saved?: string) => void;
}

/** An edit names the version that it began from, so it replaces another's only when the person says so. */
export function Editor({ newest, onClose }: EditorProps) {
  const t = useText();
  const common = useCommonText();
  const [began] = useState(newest?.version);
  const [title, setTitle] = useState(newest?.title ?? "");
  const [tags, setTags] = useState(newest?.tags.join(", ") ?? "");
  const [text, setText] = useState(newest?.text ?? "");
  const save = useMutation({
    mutationFn(version?: number) {
      const body = { title, text, tags: splitList(tags), version };
      return ok(newest ? api.PUT("/api/documents/{id}", { ...byId(newest.id), body }) : api.POST("/api/documents", { body }));
    },
    onSettled: () => refresh("documents", "memories"),
  });
  const submit = (version?: number) => save.mutate(version, { onSuccess: ({ id }) => onClose(id) });
  const overtaken = save.error instanceof Refusal && save.error.status === 409 && newest?.version !== save.variables && newest;
  return (
    <Form onSubmit={() => submit(began)} className="flex flex-col gap-4">
      <div className="grid items-start gap-4 sm:grid-cols-[3fr_2fr]">
        <Field label={t.title} required value={title} onChange={setTitle} />
        <Field label={common.tags} hint={common.commas} value={tags} onChange={setTags} />
      </div>
      <label className="grid gap-1.5">
        <span className="text-sm font-medium">{t.text}</span>
        <TextBox required value={text} onChange={setText} className="control max-h-[55dvh] min-h-64 py-3 font-mono sm:text-sm" />
      </label>
      {overtaken ? (
        <Notice
          tone="bad"
          action={
            <Button small onClick={() => submit(overtaken.version)}>
              {t.overwrite}
            </Button>
          }
        >
          {t.changed}
        </Notice>
      ) : (
        <Problem error={save.error} />
      )}
      <div className="flex justify-end gap-2">
        <Button onClick={() => onClose()}>{common.cancel}</Button>
        <Button type="submit" look="primary" busy={save.isPending}>
          {common.save}
        </Button>
      </div>
      {overtaken && (
        <Card padded>
          <Markdown text={overtaken.text} />
        </Card>
      )}
    </Form>
  );
}
