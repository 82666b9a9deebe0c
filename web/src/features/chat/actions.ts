import { api, byId, ok, Refusal, type Schema } from "@/api/client";

// crypto.randomUUID is missing over plain HTTP.
const random = () => crypto.getRandomValues(new BigUint64Array(1)).join("");
const tab = random();

/** A key for a message. Sending it twice stores it once. */
export const newKey = (): string => `web-${tab}-${random()}`;

export const sentFromThisTab = (input: Schema["Input"]): boolean => input.key?.startsWith(`web-${tab}-`) ?? false;

export const send = (id: string, body: Schema["NewMessage"]) =>
  ok(api.POST("/api/conversations/{id}/messages", { ...byId(id), body }));

export const stop = (id: string) => ok(api.POST("/api/conversations/{id}/cancel", byId(id)));

export const create = (options: Schema["Options"] = {}) => ok(api.POST("/api/conversations", { body: { options } }));

/** Takes back a message and all after it, and sends it again. A turn in progress is stopped first. */
export async function redo(id: string, body: Schema["Redo"]): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      await ok(api.POST("/api/conversations/{id}/redo", { ...byId(id), body }));
      return;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 409) || attempt === 20) throw error;
      if (attempt === 0) await stop(id);
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
  }
}
