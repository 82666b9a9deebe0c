import { useQuery } from "@tanstack/react-query";
import { Database as DatabaseIcon } from "lucide-react";
import { useParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, byId, ok, purge, type Schema } from "@/api/client";
import { useSession } from "@/api/session";
import { useConversations } from "@/features/conversations/data";
import { useFormat } from "@/i18n/format";
import { Ask } from "@/ui/Ask";
import { Back, dotted, LinkRow } from "@/ui/lists";
import { Card, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Tables } from "./Tables";
import { useText } from "./text";

type Database = Schema["Database"];

/** A scratch database goes by its conversation's title, if the sidebar has that. */
function useName(): (database: Database) => string {
  const conversations = useConversations().data;
  return ({ name, conversation }) => conversations?.find(({ id }) => id === conversation)?.title || name;
}

export default function Databases() {
  const t = useText();
  const { item } = useParams();
  const query = useQuery({ queryKey: ["databases", "list"], queryFn: () => ok(api.GET("/api/databases")) });
  return (
    <Loaded query={query}>
      {({ items }) => {
        if (item) return <One key={item} id={item} database={items.find(({ id }) => id === item)} />;
        if (items.length === 0)
          return (
            <Empty icon={DatabaseIcon} title={t.none}>
              {t.noneWhy}
            </Empty>
          );
        return (
          <>
            <List title={t.lasting} databases={items.filter((each) => !each.conversation)} />
            <List title={t.scratch} lead={t.scratchLead} databases={items.filter((each) => each.conversation)} />
          </>
        );
      }}
    </Loaded>
  );
}

function List({ title, lead, databases }: { title: string; lead?: string; databases: Database[] }) {
  const t = useText();
  const format = useFormat();
  const nameOf = useName();
  return (
    databases.length > 0 && (
      <Section title={title} lead={lead}>
        <Card>
          {databases.map((each) => (
            <LinkRow
              key={each.id}
              href={`/library/databases/${each.id}`}
              detail={dotted(format.bytes(each.size), format.date(each.created), each.shared && t.shared)}
            >
              <span className="font-medium">{nameOf(each)}</span>
            </LinkRow>
          ))}
        </Card>
      </Section>
    )
  );
}

function One({ id, database }: { id: string; database?: Database }) {
  const t = useText();
  const common = useCommonText();
  const me = useSession().data?.person?.id;
  const nameOf = useName();
  async function remove(): Promise<void> {
    await ok(api.DELETE("/api/databases/{id}", byId(id)));
    purge("databases");
    navigate("/library/databases", { replace: true });
  }
  return (
    <>
      <Back href="/library/databases">{t.back}</Back>
      {database && (
        <div className="-mb-4 flex items-center gap-4">
          <h2 className="min-w-0 flex-1 truncate font-serif text-3xl">{nameOf(database)}</h2>
          {database.person === me && (
            <Ask verb={common.delete} title={t.deleteTitle(nameOf(database))} run={remove}>
              {t.deleteWhy}
            </Ask>
          )}
        </div>
      )}
      <Tables id={id} />
    </>
  );
}
