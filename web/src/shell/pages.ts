import { useIsOwner } from "@/api/session";
import { pages } from "@/pages";
import type { PageEntry } from "@/ui/Page";

export const isSetting = (page: PageEntry): boolean => page.path.startsWith("/settings/");

/** The pages that this person may open. */
export function usePages(): PageEntry[] {
  const owner = useIsOwner();
  return pages.filter((page) => owner || !page.ownerOnly);
}
