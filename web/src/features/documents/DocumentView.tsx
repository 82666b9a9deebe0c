import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, byId, ok, purge } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Markdown } from "@/markdown/Markdown";
import { Ask } from "@/ui/Ask";
import { Button } from "@/ui/Button";
import { Back, dotted } from "@/ui/lists";
import { Card } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Editor } from "./Editor";
import { useText } from "./text";

export function DocumentView({ id }: { id: string }) {
  const t = useText();
  const common = useCommonText();
  const format = useFormat();
  const [editing, setEditing] = useState(false);
  const query = useQuery({ queryKey: ["documents", "one", id], queryFn: () => ok(api.GET("/api/documents/{id}", byId(id))) });
  async function remove(): Promise<void> {
    await ok(api.DELETE("/api/documents/{id}", byId(id)));
    purge("memories", "documents");
    navigate("/memory/documents", { replace: true });
  }
  // Outside Loaded, so that what is being typed outlasts a failed reading.
  if (editing && query.data) return <Editor newest={query.data} onClose={() => setEditing(false)} />;
  return (
    <>
      <Back href="/memory/documents">{t.back}</Back>
      <Loaded query={query}>
        {({ title, text, tags, updated }) => (
          <Card padded>
            <div className="flex flex-wrap items-start gap-2 border-b pb-4">
              <div className="min-w-0 flex-1 basis-full sm:basis-0 wrap-anywhere">
                <h2 dir="auto" className="font-serif text-3xl">
                  {title}
                </h2>
                <p className="mt-1 text-sm text-soft">{dotted(format.date(updated), ...tags.map((tag) => `#${tag}`))}</p>
              </div>
              <Button small onClick={() => setEditing(true)}>
                {common.edit}
              </Button>
              <Ask verb={common.delete} title={t.deleteTitle} run={remove}>
                {t.deleteWhy(title)}
              </Ask>
            </div>
            <Markdown text={text} />
          </Card>
        )}
      </Loaded>
    </>
  );
}
