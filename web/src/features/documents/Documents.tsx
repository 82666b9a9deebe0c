import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { NotebookText, Plus } from "lucide-react";
import { Link, useParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, ok } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { gist } from "@/markdown/gist";
import { buttonClass } from "@/ui/Button";
import { Chips, dotted, LinkRow, NoMatch, SearchBox, tagChoices, useFilter } from "@/ui/lists";
import { Card } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { DocumentView } from "./DocumentView";
import { Editor } from "./Editor";
import { useText } from "./text";

export default function Documents() {
  const { item } = useParams();
  if (item === "new") return <Editor onClose={(id = "") => navigate(`/memory/documents/${id}`, { replace: true })} />;
  return item ? <DocumentView key={item} id={item} /> : <List />;
}

function useDocuments(q: string, tag: string) {
  return useQuery({
    queryKey: ["documents", "list", q, tag],
    queryFn: ({ signal }) => ok(api.GET("/api/documents", { params: { query: { q, tag, limit: 1000 } }, signal })),
    placeholderData: keepPreviousData,
  });
}

function List() {
  const t = useText();
  const format = useFormat();
  const [words, setWords] = useFilter("q");
  const [tag, setTag] = useFilter("tag");
  const query = useDocuments(words.trim(), tag);
  const tags = [...new Set(useDocuments("", "").data?.items.flatMap((each) => each.tags))].sort();
  const nothing =
    words || tag ? (
      <NoMatch />
    ) : (
      <Empty icon={NotebookText} title={t.none}>
        {t.noneWhy}
      </Empty>
    );
  return (
    <div className="flex flex-col gap-4">
      <div className="flex gap-2">
        <SearchBox label={t.search} value={words} onChange={setWords} />
        <Link href="/memory/documents/new" className={buttonClass("primary")}>
          <Plus />
          <span className="max-sm:sr-only">{t.add}</span>
        </Link>
      </div>
      <Chips label={useCommonText().tags} value={tag} choices={tagChoices(tags)} onChange={setTag} />
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            nothing
          ) : (
            <Card>
              {items.map(({ id, title, text, tags, updated }) => (
                <LinkRow
                  key={id}
                  href={`/memory/documents/${id}`}
                  detail={dotted(format.date(updated), ...tags.map((each) => `#${each}`))}
                >
                  <span className="block font-medium">{title}</span>
                  <span className="block truncate text-sm">{gist(text)}</span>
                </LinkRow>
              ))}
            </Card>
          )
        }
      </Loaded>
    </div>
  );
}
