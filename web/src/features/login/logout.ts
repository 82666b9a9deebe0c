import { useMutation } from "@tanstack/react-query";
import { api, ok } from "@/api/client";

export function useLogOut() {
  return useMutation({
    mutationFn: () => ok(api.POST("/api/logout")),
    onSuccess() {
      // Nothing of this person's stays in the tab.
      sessionStorage.clear();
      location.assign("/");
    },
  });
}
