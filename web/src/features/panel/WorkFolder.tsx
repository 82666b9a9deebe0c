import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, Download, File, Folder, FolderOpen } from "lucide-react";
import { Fragment, useState } from "react";
import { api, ok, type Schema } from "@/api/client";
import { useText as useFileText } from "@/features/files/text";
import { useFormat } from "@/i18n/format";
import { buttonClass } from "@/ui/Button";
import { Empty, Loaded, Notice } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { decodeText } from "./decode";
import { useText } from "./text";

type Entry = Schema["WorkEntry"];

const previewBytes = 100_000;
const nameOf = (path: string) => path.split("/").at(-1) ?? "";
const addressOf = (id: string, path: string) => `/api/conversations/${id}/work/file?${new URLSearchParams({ path })}`;

export function WorkFolder({ id }: { id: string }) {
  const t = useText();
  const common = useCommonText();
  const [{ folder, file }, go] = useState<{ folder: string; file?: string }>({ folder: "" });
  const query = useQuery({
    queryKey: ["work", id, folder],
    queryFn: () => ok(api.GET("/api/conversations/{id}/work", { params: { path: { id }, query: { path: folder } } })),
    refetchInterval: 2000,
  });
  const opened = query.data?.items.find(({ path }) => path === file);
  const parents = folder ? folder.split("/").map((_, i, parts) => parts.slice(0, i + 1).join("/")) : [];
  return (
    <>
      <div className="flex min-h-8 flex-wrap items-center gap-x-1 text-sm text-soft">
        {["", ...parents].map((path) => (
          <Fragment key={path}>
            {path && <ChevronRight />}
            <button
              type="button"
              onClick={() => go({ folder: path })}
              className="h-8 max-w-full truncate px-1 hover:text-ink hover:underline"
            >
              {nameOf(path) || t.workFolder}
            </button>
          </Fragment>
        ))}
        {opened && (
          <>
            <ChevronRight />
            <span className="min-w-0 flex-1 truncate px-1 font-medium text-ink">{nameOf(opened.path)}</span>
            <a href={addressOf(id, opened.path)} download className={`${buttonClass("plain", true)} text-ink`}>
              <Download />
              {common.download}
            </a>
          </>
        )}
      </div>
      <Loaded query={query}>
        {(listing) =>
          opened ? (
            <Content key={opened.path} id={id} entry={opened} />
          ) : (
            <Listing
              {...listing}
              onOpen={({ kind, path }) => go(kind === "folder" ? { folder: path } : { folder, file: path })}
            />
          )
        }
      </Loaded>
    </>
  );
}

function Listing({ items, more, onOpen }: Schema["WorkListing"] & { onOpen: (entry: Entry) => void }) {
  const t = useText();
  const format = useFormat();
  if (items.length === 0)
    return (
      <Empty icon={FolderOpen} title={t.noFiles}>
        {t.noFilesWhy}
      </Empty>
    );
  const foldersFirst = items.toSorted((a, b) => Number(b.kind === "folder") - Number(a.kind === "folder"));
  return (
    <>
      <div className="divide-y overflow-y-auto rounded-xl border bg-card text-sm">
        {foldersFirst.map((entry) => (
          <button
            key={entry.path}
            type="button"
            disabled={entry.kind === "other"}
            onClick={() => onOpen(entry)}
            className="flex h-11 w-full items-center gap-3 px-3.5 text-start -outline-offset-2 enabled:hover:bg-sunk/60"
          >
            {entry.kind === "folder" ? <Folder className="text-ember" /> : <File className="text-soft" />}
            <span className="min-w-0 flex-1 truncate">{nameOf(entry.path)}</span>
            <span className="text-xs text-soft tabular-nums">{entry.kind === "file" && format.bytes(entry.size)}</span>
          </button>
        ))}
      </div>
      {more && <Notice>{t.moreFiles}</Notice>}
    </>
  );
}

function Content({ id, entry: { path, size, modified } }: { id: string; entry: Entry }) {
  const t = useFileText();
  const image = /\.(png|jpe?g|gif|webp)$/i.test(path);
  const query = useQuery({
    queryKey: ["work", id, path, modified, size],
    async queryFn() {
      if (size === 0) return "";
      const headers = { Range: `bytes=0-${previewBytes - 1}` };
      const bytes = await ok(
        api.GET("/api/conversations/{id}/work/file", {
          params: { path: { id }, query: { path } },
          headers,
          cache: "no-store",
          parseAs: "arrayBuffer",
        }),
      );
      try {
        return decodeText(new Uint8Array(bytes));
      } catch {
        return null;
      }
    },
    enabled: !image,
    placeholderData: keepPreviousData,
  });
  if (image)
    return (
      <img
        src={`${addressOf(id, path)}&at=${modified}`}
        alt={nameOf(path)}
        className="min-h-0 self-center rounded-xl border object-contain"
      />
    );
  return (
    <Loaded query={query}>
      {(text) =>
        text === null ? (
          <Empty icon={File} title={t.noPreview}>
            {t.noPreviewWhy}
          </Empty>
        ) : (
          <>
            <pre tabIndex={0} className="overflow-auto rounded-xl border bg-card p-3.5 text-[12.5px] leading-relaxed">
              {text}
            </pre>
            {size > previewBytes && <Notice>{t.cut}</Notice>}
          </>
        )
      }
    </Loaded>
  );
}
