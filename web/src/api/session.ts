import { useQuery } from "@tanstack/react-query";
import { api, ok } from "./client";

/** Who is logged in. Any 401 has it read again, which brings back the login page. */
export function useSession() {
  return useQuery({
    queryKey: ["session"],
    queryFn: () => ok(api.GET("/api/login")),
    refetchInterval: (query) => (query.state.error ? 3000 : false),
  });
}

export const useIsOwner = (): boolean => useSession().data?.person?.role === "owner";
