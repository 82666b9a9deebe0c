import { useInfiniteQuery } from "@tanstack/react-query";
import { BookOpen, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { api, ok } from "@/api/client";
import { Button, buttonClass } from "@/ui/Button";
import { Chips, More, SearchBox, useFilter } from "@/ui/lists";
import { Card, NoRows } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useFlags } from "./data";
import { FactForm } from "./FactForm";
import { MemoryRow } from "./MemoryRow";
import { MemoryView } from "./MemoryView";
import { Results, SearchStatus } from "./Search";
import { useCategoryNames, useText } from "./text";

const pageSize = 100;

export default function Memories() {
  const t = useText();
  const { item } = useParams();
  const [typed, setTyped] = useFilter("q");
  const [adding, setAdding] = useState(false);
  const words = typed.trim();
  if (item) return <MemoryView key={item} id={Number(item)} />;
  return (
    <div className="flex flex-col gap-4">
      <div className="flex gap-2">
        <SearchBox label={t.search} value={typed} onChange={setTyped} />
        <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
          {t.add}
        </Button>
      </div>
      <SearchStatus />
      {words ? <Results words={words} /> : <Facts />}
      {adding && <FactForm onClose={() => setAdding(false)} />}
    </div>
  );
}

function Facts() {
  const t = useText();
  const common = useCommonText();
  const names = useCategoryNames();
  const [category, setCategory] = useFilter("category");
  const flagged = useFlags().data?.items.length ?? 0;
  const query = useInfiniteQuery({
    queryKey: ["memories", "facts", category],
    queryFn: ({ pageParam }) =>
      ok(api.GET("/api/memories", { params: { query: { category, before: pageParam, limit: pageSize } } })),
    initialPageParam: 0,
    getNextPageParam: ({ items }) => items[pageSize - 1]?.id,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
  if (!category && query.data?.length === 0)
    return (
      <Empty icon={BookOpen} title={t.none}>
        {t.noneWhy}
      </Empty>
    );
  const review = (
    <Link href="/memory/tidying" className={buttonClass("plain", true)}>
      {t.review}
    </Link>
  );
  return (
    <>
      {flagged > 0 && (
        <Notice tone="warn" action={review}>
          {t.flagged(flagged)}
        </Notice>
      )}
      <Chips label={t.category} value={category} choices={[["", common.all], ...Object.entries(names)]} onChange={setCategory} />
      <Loaded query={query}>
        {(facts) => (
          <Card>
            {facts.length === 0 && <NoRows>{t.noneHere}</NoRows>}
            {facts.map((fact) => (
              <MemoryRow key={fact.id} memory={fact} />
            ))}
          </Card>
        )}
      </Loaded>
      <More query={query} />
    </>
  );
}
