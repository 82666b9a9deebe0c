import { useMutation, useQuery } from "@tanstack/react-query";
import { api, ok, queries, type Schema } from "@/api/client";

export type Setting = Schema["Entry"];

export function useSettings() {
  return useQuery({ queryKey: ["settings"], queryFn: async () => (await ok(api.GET("/api/settings"))).items });
}

/** Sets keys to values, all or none. An empty value unsets. */
export async function saveSettings(values: Record<string, string>): Promise<void> {
  await ok(api.PATCH("/api/settings", { body: values }));
  // A setting can change any answer of the server's, but only the settings themselves are waited for.
  void queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "settings" });
  await queries.invalidateQueries({ queryKey: ["settings"] });
}

export const useSave = () => useMutation({ mutationFn: saveSettings });
