import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, byId, ok, refresh, type Schema } from "@/api/client";
import { useSession } from "@/api/session";
import { Approval } from "@/features/chat/transcript/Approval";
import { reveal } from "@/features/chat/transcript/arguments";
import { addressOf, useApprovals, useConversation } from "@/features/conversations/data";
import { useFormat } from "@/i18n/format";
import { dotted, RowAction } from "@/ui/lists";
import { Card, NoRows, Row, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

export default function Approvals() {
  const t = useText();
  const approvals = useApprovals(3000);
  const grants = useQuery({ queryKey: ["grants"], queryFn: () => ok(api.GET("/api/grants")) });
  return (
    <>
      <Section title={t.waiting}>
        <Loaded query={approvals}>
          {({ items }) =>
            items.length === 0 ? (
              <Card>
                <NoRows>{t.noneWaiting}</NoRows>
              </Card>
            ) : (
              items.map((each) => <Pending key={each.id} approval={each} />)
            )
          }
        </Loaded>
      </Section>
      <Section title={t.grants} lead={t.grantsLead}>
        <Loaded query={grants}>
          {({ items }) => (
            <Card>
              {items.length === 0 && <NoRows>{t.noGrants}</NoRows>}
              {items.map((grant) => (
                <Grant key={grant.id} grant={grant} />
              ))}
            </Card>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Pending({ approval }: { approval: Schema["PendingApproval"] }) {
  const common = useCommonText();
  const title = useConversation(approval.conversation).data?.title;
  return (
    <Approval approval={approval}>
      <Link href={addressOf(approval.conversation)} className="link wrap-anywhere">
        {title || common.conversation}
      </Link>
    </Approval>
  );
}

function Grant({ grant: { id, kind, value, person, created } }: { grant: Schema["StandingGrant"] }) {
  const t = useText();
  const me = useSession().data?.person?.id;
  const revoke = () => ok(api.DELETE("/api/grants/{id}", byId(id))).then(() => refresh("grants"));
  return (
    <Row
      title={<code className="text-sm">{reveal(value)}</code>}
      detail={dotted(kind, person !== me && person, useFormat().date(created))}
    >
      <RowAction run={revoke}>{t.revoke}</RowAction>
    </Row>
  );
}
