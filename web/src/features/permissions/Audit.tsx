import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { api, ok } from "@/api/client";
import { useText as useChatText } from "@/features/chat/text";
import { addressOf } from "@/features/conversations/data";
import { useFormat } from "@/i18n/format";
import { dotted, LinkRow, More } from "@/ui/lists";
import { Card } from "@/ui/Page";
import { Badge, Empty, Loaded, type Tone } from "@/ui/states";
import { useAuditWords, useText } from "./text";

const pageSize = 100;
const tones: Record<string, Tone> = { ok: "good", error: "bad", interrupted: "warn" };

export default function Audit() {
  const t = useText();
  const format = useFormat();
  const { ok: done, error, denied, interrupted } = useChatText();
  const words: Record<string, string> = { ...useAuditWords(), ok: done, error, denied, interrupted };
  const word = (name = "") => words[name] ?? name;
  const query = useInfiniteQuery({
    queryKey: ["audit"],
    queryFn: ({ pageParam }) => ok(api.GET("/api/audit", { params: { query: { before: pageParam, limit: pageSize } } })),
    initialPageParam: 0,
    getNextPageParam: ({ items }) => items[pageSize - 1]?.id,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    staleTime: 0,
  });
  return (
    <Loaded query={query}>
      {(records) =>
        records.length === 0 ? (
          <Empty icon={ScrollText} title={t.noAudit}>
            {t.auditLead}
          </Empty>
        ) : (
          <div className="flex flex-col gap-4">
            <p className="text-soft">{t.auditLead}</p>
            <Card>
              {records.map(({ id, conversation, tool, time, effect, exposed, verdict, outcome }) => (
                <LinkRow
                  key={id}
                  href={addressOf(conversation)}
                  detail={dotted(format.moment(time), word(effect), exposed && t.exposed, word(verdict))}
                >
                  <span className="flex items-center gap-3">
                    <code className="text-sm font-medium">{tool}</code>
                    <Badge tone={tones[outcome]}>{word(outcome)}</Badge>
                  </span>
                </LinkRow>
              ))}
            </Card>
            <More query={query} />
          </div>
        )
      }
    </Loaded>
  );
}
