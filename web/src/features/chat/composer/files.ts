import { useRef, useState } from "react";
import { api, ok, Refusal, type Schema, withFile } from "@/api/client";
import { useText } from "../text";

type Attachment = Schema["Attachment"];

/** A file in the composer. */
export interface PickedFile {
  file: File;
  id: number;
  busy: boolean;
  /** Set once an image is stored, so that it can be shown. */
  image?: Attachment;
  error?: Error;
}

/** Stores a file that is an image. One in a format that Hearth cannot show goes as any other file does. */
async function storeImage(file: File): Promise<Attachment | undefined> {
  if (!file.type.startsWith("image/")) return;
  try {
    return { ...(await ok(api.POST("/api/uploads", withFile(file)))), name: file.name };
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 422)) throw error;
  }
}

/** The files that will go with the next message. None enters the library or the work folder before it is sent. */
export function useFiles() {
  const t = useText();
  const [files, setFiles] = useState<PickedFile[]>([]);
  const stored = useRef(new WeakMap<File, Promise<Attachment>>());

  function add(added: Iterable<File>): void {
    for (const file of added) {
      const id = Math.random();
      const settle = (outcome: Partial<PickedFile>) =>
        setFiles((all) => all.map((each) => (each.id === id ? { ...each, ...outcome, busy: false } : each)));
      setFiles((all) => [...all, { file, id, busy: true }]);
      if (file.size === 0) settle({ error: new Error(t.emptyFile) });
      else
        storeImage(file).then(
          (image) => settle({ image }),
          (error: Error) => settle({ error }),
        );
    }
  }

  /** Puts a file into a conversation, once however often its message is tried. */
  async function attach({ file, image }: PickedFile, conversation: string): Promise<Attachment> {
    if (image) return image;
    const params = { query: { conversation, name: file.name } };
    const upload = stored.current.get(file) ?? ok(api.POST("/api/files", { params, ...withFile(file) }));
    stored.current.set(file, upload);
    return upload.catch((error: Error) => {
      stored.current.delete(file);
      throw error instanceof Refusal ? new Refusal(error.status, `${file.name}: ${error.message}`) : error;
    });
  }

  const remove = (gone: PickedFile[]) => setFiles((all) => all.filter(({ id }) => !gone.some((each) => each.id === id)));
  return { files, add, remove, attach };
}
