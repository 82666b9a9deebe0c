import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { AppWindow, ExternalLink, RotateCw, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { api, byId, ok, type Schema } from "@/api/client";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/states";
import { useText } from "./text";

/**
 * The pages that were made to be tried. `version` changes with each tool's result, which may have rewritten one:
 * it is then loaded afresh, after its origin has been read again.
 */
export function Previews({ id, version }: { id: string; version?: number }) {
  const t = useText();
  const [chosen, setChosen] = useState<string>();
  const [reloads, setReloads] = useState(0);
  const [trusted, setTrusted] = useState<string>();
  const query = useQuery({
    queryKey: ["previews", id, version, reloads],
    queryFn: async () => ({
      ...(await ok(api.GET("/api/conversations/{id}/previews", byId(id)))),
      reading: `${version} ${reloads}`,
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const nameOf = ({ file, port = 0 }: Schema["Preview"]) => file || t.port(port);
  return (
    <Loaded query={query}>
      {({ items, reading }) => {
        const preview = items.find(({ path }) => path === chosen) ?? items[0];
        if (!preview)
          return (
            <Empty icon={AppWindow} title={t.noPreview}>
              {t.noPreviewWhy}
            </Empty>
          );
        const { path, origin } = preview;
        // A yes is for the page as it was then.
        const shown = `${path} ${reading}`;
        if (origin === "outside" && trusted !== shown) {
          const load = (
            <Button look="primary" onClick={() => setTrusted(shown)}>
              {t.load}
            </Button>
          );
          return (
            <Empty icon={ShieldQuestion} title={t.outside} action={load}>
              {t.outsideWhy}
            </Empty>
          );
        }
        return (
          <>
            <div className="flex items-center gap-1">
              <select aria-label={t.preview} className="control me-1" value={path} onChange={(e) => setChosen(e.target.value)}>
                {items.map((each) => (
                  <option key={each.path} value={each.path}>
                    {nameOf(each)}
                  </option>
                ))}
              </select>
              <IconButton icon={RotateCw} label={t.reload} onClick={() => setReloads(reloads + 1)} />
              <IconButton icon={ExternalLink} label={t.newTab} onClick={() => open(path, "_blank", "noopener,noreferrer")} />
            </div>
            {/* The address is Hearth's own wrapper, which sandboxes the page. A sandbox here too would stop it from framing that. */}
            <iframe
              key={shown}
              src={path}
              title={nameOf(preview)}
              referrerPolicy="no-referrer"
              className="min-h-0 w-full flex-1 rounded-xl border bg-[Canvas] scheme-light"
            />
          </>
        );
      }}
    </Loaded>
  );
}
