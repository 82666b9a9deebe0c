import { useQuery } from "@tanstack/react-query";
import { ExternalLink, Globe } from "lucide-react";
import { api, ok, refresh, type Schema } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { safeAddress } from "@/markdown/links";
import { Ask } from "@/ui/Ask";
import { buttonClass } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { dotted } from "@/ui/lists";
import { Card, Row } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useText } from "./text";

export default function Published() {
  const t = useText();
  const query = useQuery({ queryKey: ["pages"], queryFn: () => ok(api.GET("/api/pages")) });
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.length === 0 ? (
          <Empty icon={Globe} title={t.none}>
            {t.noneWhy}
          </Empty>
        ) : (
          <div className="flex flex-col gap-4">
            <p className="text-soft">{t.lead}</p>
            <Card>
              {items.map((page) => (
                <PageRow key={page.slug} page={page} />
              ))}
            </Card>
          </div>
        )
      }
    </Loaded>
  );
}

function PageRow({ page: { slug, url, description, size, updated, expires } }: { page: Schema["Page"] }) {
  const t = useText();
  const format = useFormat();
  const remove = () => ok(api.DELETE("/api/pages/{slug}", { params: { path: { slug } } })).then(() => refresh("pages"));
  return (
    <Row
      title={description || slug}
      detail={dotted(format.date(updated), format.bytes(size), expires ? t.until(format.date(expires)) : t.permanent)}
    >
      <div className="flex gap-2">
        <a href={safeAddress(url)?.href} target="_blank" rel="noopener noreferrer" className={buttonClass("plain", true)}>
          <ExternalLink />
          {t.open}
        </a>
        <Ask verb={t.takeDown} title={t.takeDownTitle(slug)} run={remove}>
          {t.takeDownWhy}
        </Ask>
      </div>
      <div className="basis-full">
        <CopyLine text={url} />
      </div>
    </Row>
  );
}
