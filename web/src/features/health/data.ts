import { useQuery } from "@tanstack/react-query";
import { api, ok, type Schema } from "@/api/client";

export type Level = Schema["Finding"]["level"];

/** The doctor's report, renewed while it is in view. */
export function useFindings() {
  return useQuery({
    queryKey: ["doctor"],
    queryFn: async () => (await ok(api.GET("/api/doctor"))).items,
    refetchInterval: 60_000,
  });
}

export const worst = (findings: Schema["Finding"][]): Level =>
  (["failure", "warning"] as const).find((level) => findings.some((f) => f.level === level)) ?? "ok";
