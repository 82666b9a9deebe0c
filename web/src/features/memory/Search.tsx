import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, ok } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Spinner } from "@/ui/Button";
import { Switch } from "@/ui/Field";
import { Bar } from "@/ui/figures";
import { NoMatch, useFilter } from "@/ui/lists";
import { Card } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { MemoryRow } from "./MemoryRow";
import { useText } from "./text";

export function Results({ words }: { words: string }) {
  const t = useText();
  const [depth, setDepth] = useFilter("deep");
  const deep = depth !== "";
  const query = useQuery({
    queryKey: ["memories", "search", words, deep],
    queryFn: ({ signal }) => ok(api.GET("/api/memories/search", { params: { query: { q: words, deep, limit: 30 } }, signal })),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <div className="flex min-h-8 items-center gap-2.5 text-sm">
        <p role="status" className="flex-1 text-soft">
          {query.data && (query.data.semantic ? t.byMeaning : t.byWords)}
        </p>
        {query.isPlaceholderData && <Spinner />}
        <span aria-hidden>{t.deep}</span>
        <Switch label={t.deep} on={deep} onChange={(on) => setDepth(on ? "1" : "")} />
      </div>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <NoMatch />
          ) : (
            <Card>
              {items.map((hit, i) => (
                <MemoryRow key={i} memory={hit} />
              ))}
            </Card>
          )
        }
      </Loaded>
    </>
  );
}

/** Says why search by meaning falls short, while it does. */
export function SearchStatus() {
  const t = useText();
  const format = useFormat();
  const { data } = useQuery({
    queryKey: ["memories", "status"],
    queryFn: () => ok(api.GET("/api/memories/status")),
    refetchInterval: ({ state: { data } }) => (data?.phase === "downloading" ? 1000 : data?.phase !== "off" && 5000),
  });
  const { phase, downloaded = 0, size = 0, waiting = 0, problem = "" } = data ?? {};
  if (phase === "failed") return <Notice tone="warn">{`${t.modelFailed}\n${problem}`}</Notice>;
  if (phase !== "downloading") return phase === "ready" && waiting > 0 && <Notice>{t.indexing(waiting)}</Notice>;
  return (
    <div className="grid gap-2 rounded-xl bg-sunk p-3.5 text-sm">
      {t.downloading(format.bytes(downloaded), format.bytes(size))}
      <Bar share={downloaded / size} />
    </div>
  );
}
