import { Scale, ScrollText, ShieldCheck } from "lucide-react";
import { lazy } from "react";
import type { PageEntry } from "@/ui/Page";

export const approvalsPage: PageEntry = {
  path: "/permissions/approvals",
  title: ["Approvals", "审批", "核准"],
  icon: ShieldCheck,
  view: lazy(() => import("./Approvals")),
};

export const rulesPage: PageEntry = {
  path: "/permissions/rules",
  title: ["Rules", "规则", "規則"],
  icon: Scale,
  ownerOnly: true,
  view: lazy(() => import("./Rules")),
};

export const auditPage: PageEntry = {
  path: "/permissions/audit",
  title: ["Audit trail", "审计记录", "稽核紀錄"],
  icon: ScrollText,
  view: lazy(() => import("./Audit")),
};
