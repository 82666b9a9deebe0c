import { useIsOwner } from "@/api/session";
import { groups, pages } from "@/pages";
import type { PageEntry, PageGroup } from "@/ui/Page";

export const groupOf = (path: string): PageGroup | undefined => groups.find((group) => path.startsWith(`${group.path}/`));

/** The pages that this person may open. */
export function usePages(): PageEntry[] {
  const owner = useIsOwner();
  return pages.filter((page) => owner || !page.ownerOnly);
}
