package main

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"hearth/internal/client"
	"hearth/internal/store"
)

func (c *cli) grantsCommand() *cobra.Command {
	cmd := c.command("grants", "List what you have allowed for good", 0, 0, func(ctx context.Context, _ []string) error {
		found, err := list[store.StandingGrant](ctx, c, "/api/grants")
		if err != nil {
			return err
		}
		return c.table(found, "Nothing is allowed for good. `hearth approvals allow ID --always` makes a grant.", []string{"ID", "MADE", "FOR", "KIND", "WHAT"},
			rowsOf(found.Items, func(g store.StandingGrant) []string {
				return []string{g.ID, when(g.Created), g.Person, g.Kind, visible(g.Value)}
			}))
	})
	cmd.AddCommand(c.command("revoke ID", "Have it ask again", 1, 1, func(ctx context.Context, args []string) error {
		if err := c.do(ctx, http.MethodDelete, client.Path("grants", args[0]), nil, nil); err != nil {
			return err
		}
		return c.result(map[string]string{"revoked": args[0]}, "Revoked.")
	}))
	return cmd
}

func (c *cli) auditCommand() *cobra.Command {
	return c.command("audit", "List the last hundred tool calls, and what became of them", 0, 0, func(ctx context.Context, _ []string) error {
		found, err := list[store.AuditRecord](ctx, c, "/api/audit")
		if err != nil {
			return err
		}
		return c.table(found, "No tool has been called yet.", []string{"WHEN", "CONVERSATION", "TOOL", "EFFECT", "APPROVAL", "OUTCOME"},
			rowsOf(found.Items, func(r store.AuditRecord) []string {
				return []string{when(r.Time), r.Conversation, visible(r.Tool), cmp.Or(string(r.Effect), "-"), cmp.Or(string(r.Verdict), "-"), string(r.Outcome)}
			}))
	})
}
