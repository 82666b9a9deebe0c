import { useQuery } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import { api, byId, ok } from "@/api/client";
import { Empty, Loaded } from "@/ui/states";
import { useText } from "./text";

/** The page that the assistant's browser is on. The picture is loaded again only when its tag has changed. */
export function Browser({ id }: { id: string }) {
  const t = useText();
  const picture = `/api/conversations/${id}/browser/screenshot`;
  const query = useQuery({
    queryKey: ["browser", id],
    async queryFn({ signal }) {
      const state = await ok(api.GET("/api/conversations/{id}/browser", { ...byId(id), signal }));
      return { ...state, tag: state.open && (await fetch(picture, { method: "HEAD", signal })).headers.get("ETag") };
    },
    refetchInterval: 1000,
  });
  return (
    <Loaded query={query}>
      {({ open, title, url, tag }) =>
        open ? (
          <figure className="flex min-h-0 flex-col overflow-hidden rounded-xl border bg-card">
            <figcaption className="border-b px-3.5 py-2 *:truncate">
              <p className="text-sm font-medium">{title}</p>
              <p title={url} className="text-xs text-soft">
                {url}
              </p>
            </figcaption>
            {tag && (
              <img
                src={`${picture}?${new URLSearchParams({ tag })}`}
                alt={t.screenshot}
                className="min-h-0 w-full object-contain"
              />
            )}
          </figure>
        ) : (
          <Empty icon={Globe} title={t.noBrowser}>
            {t.noBrowserWhy}
          </Empty>
        )
      }
    </Loaded>
  );
}
