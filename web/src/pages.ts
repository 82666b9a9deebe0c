import { accessPage } from "@/features/access";
import { healthPage } from "@/features/health";
import { modelsPage } from "@/features/models";
import { personaPage } from "@/features/persona";
import { phonePage } from "@/features/phone";
import { advancedPage, generalPage, integrationsPage } from "@/features/settings";
import { usagePage } from "@/features/usage";
import type { PageEntry } from "@/ui/Page";

/** Every page but the chat, in the order of the sidebar and of the settings' tabs. */
export const pages: PageEntry[] = [
  usagePage,
  healthPage,
  generalPage,
  personaPage,
  modelsPage,
  integrationsPage,
  phonePage,
  accessPage,
  advancedPage,
];
