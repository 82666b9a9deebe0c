import { useQuery } from "@tanstack/react-query";
import { api, ok, type Schema } from "@/api/client";

export type Memory = Schema["Item"];
export type Category = NonNullable<Memory["category"]>;

export const memoryAddress = (id: number): string => `/memory/facts/${id}`;

export function useFlags() {
  return useQuery({ queryKey: ["memories", "flags"], queryFn: () => ok(api.GET("/api/memories/flags")) });
}
