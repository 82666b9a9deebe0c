import { useState } from "react";
import { api, ok, type Schema } from "@/api/client";
import { useText } from "../text";

/** A file in the composer. It has a `ready` or an `error` once it has been read. */
export interface PickedFile {
  file: File;
  id: number;
  ready?: Schema["Attachment"];
  error?: Error;
}

/** The server has the real limit. This one only keeps a dropped film from being read into memory. */
const largestText = 16 << 20;

/** Returns a file's text, in UTF-8 or, with a byte order mark, UTF-16. Throws if it is not text. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  if (text.includes("\0") || text.startsWith("%PDF-")) throw new TypeError("not text");
  return text;
}

function upload(file: File): Promise<Schema["Attachment"]> {
  return ok(
    api.POST("/api/uploads", { body: "", bodySerializer: () => file, headers: { "Content-Type": "application/octet-stream" } }),
  );
}

/** The files that will go with the next message. Each is read or uploaded as it is added. */
export function useFiles() {
  const t = useText();
  const [files, setFiles] = useState<PickedFile[]>([]);

  async function read(file: File): Promise<Schema["Attachment"]> {
    if (file.type.startsWith("image/") && file.type !== "image/svg+xml") return upload(file);
    if (file.size > largestText) throw new Error(t.tooLarge);
    const text = await file
      .arrayBuffer()
      .then((buffer) => decodeText(new Uint8Array(buffer)))
      .catch(() => Promise.reject(new Error(t.notText)));
    if (!text.trim()) throw new Error(t.emptyFile);
    return { text };
  }

  function add(added: Iterable<File>): void {
    for (const file of added) {
      const id = Math.random();
      const settle = (outcome: Partial<PickedFile>) =>
        setFiles((all) => all.map((each) => (each.id === id ? { ...each, ...outcome } : each)));
      setFiles((all) => [...all, { file, id }]);
      read(file).then(
        (attachment) => settle({ ready: { ...attachment, name: file.name } }),
        (error: Error) => settle({ error }),
      );
    }
  }

  const remove = (gone: PickedFile[]) => setFiles((all) => all.filter(({ id }) => !gone.some((each) => each.id === id)));
  return { files, add, remove };
}
