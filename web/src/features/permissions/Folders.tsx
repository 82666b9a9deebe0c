import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, byId, ok, refresh, type Schema } from "@/api/client";
import { useIsOwner } from "@/api/session";
import { addressOf } from "@/features/conversations/data";
import { useFormat } from "@/i18n/format";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Field, Switch } from "@/ui/Field";
import { dotted, RowAction } from "@/ui/lists";
import { Card, NoRows, Row, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

type Terms = Schema["FolderGrant"];
const switches = ["writable", "own", "shared"] as const;

export default function Folders() {
  const t = useText();
  const common = useCommonText();
  const owner = useIsOwner();
  const [edited, setEdited] = useState<Terms>();
  const query = useQuery({ queryKey: ["folders"], queryFn: () => ok(api.GET("/api/folders")) });
  const revoke = (id: string) => ok(api.DELETE("/api/folders/{id}", byId(id))).then(() => refresh("folders", "edits"));
  const add = owner && (
    <Button small icon={Plus} onClick={() => setEdited({ path: "" })}>
      {t.grantFolder}
    </Button>
  );
  return (
    <>
      <Section title={t.folders} lead={t.foldersLead} action={add}>
        <Loaded query={query}>
          {({ items }) => (
            <Card>
              {items.length === 0 && <NoRows>{t.noFolders}</NoRows>}
              {items.map(({ id, ...terms }) => (
                <Row
                  key={id}
                  title={<code className="text-sm">{terms.path}</code>}
                  detail={dotted(!terms.writable && t.readOnly, ...switches.map((name) => terms[name] && t[name]))}
                >
                  {owner && (
                    <IconButton small icon={Pencil} label={common.edit} onClick={() => setEdited(terms)} className="-me-4" />
                  )}
                  {owner && <RowAction run={() => revoke(id)}>{t.revoke}</RowAction>}
                </Row>
              ))}
            </Card>
          )}
        </Loaded>
        {edited && <FolderForm old={edited} onClose={() => setEdited(undefined)} />}
      </Section>
      <Edits />
    </>
  );
}

function FolderForm({ old, onClose }: { old: Terms; onClose: () => void }) {
  const t = useText();
  const [terms, setTerms] = useState(old);
  const save = useMutation({
    mutationFn: () => ok(api.POST("/api/folders", { body: terms })),
    onSuccess: () => refresh("folders"),
  });
  return (
    <Confirm title={t.grantFolder} verb={useCommonText().save} action={save} onClose={onClose}>
      <Field
        label={t.path}
        hint={t.pathHint}
        required
        disabled={old.path !== ""}
        autoCapitalize="off"
        spellCheck={false}
        value={terms.path}
        onChange={(path) => setTerms({ ...terms, path })}
      />
      {switches.map((name) => (
        <div key={name} className="flex items-center justify-between gap-4">
          <span aria-hidden>{t[name]}</span>
          <Switch label={t[name]} on={terms[name] ?? false} onChange={(on) => setTerms({ ...terms, [name]: on })} />
        </div>
      ))}
    </Confirm>
  );
}

function Edits() {
  const t = useText();
  const common = useCommonText();
  const format = useFormat();
  const query = useQuery({ queryKey: ["edits"], queryFn: () => ok(api.GET("/api/edits")) });
  const undo = (id: string) => ok(api.POST("/api/edits/{id}/undo", byId(id))).then(() => refresh("edits"));
  return (
    <Section title={t.edits} lead={t.editsLead}>
      <Loaded query={query}>
        {({ items }) => (
          <Card>
            {items.length === 0 && <NoRows>{t.noEdits}</NoRows>}
            {items.map(({ id, files, time, conversation }) => (
              <Row
                key={id}
                title={files.map((file) => (
                  <code key={file} className="block text-sm">
                    {file}
                  </code>
                ))}
                detail={
                  <>
                    {format.moment(time)} ·{" "}
                    <Link href={addressOf(conversation)} className="link">
                      {common.conversation}
                    </Link>
                  </>
                }
              >
                <RowAction run={() => undo(id)}>{common.undo}</RowAction>
              </Row>
            ))}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}
