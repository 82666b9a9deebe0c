package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"hearth/internal/client"
	"hearth/internal/egress"
)

func (c *cli) secretsCommand() *cobra.Command {
	var secret egress.SecretValue
	set := c.command("set NAME HOST", "Add or replace a secret for one host; its value is typed unseen, or piped in", 2, 2, func(ctx context.Context, args []string) (err error) {
		secret.Host = args[1]
		if secret.Value, err = c.readSecret(ctx, args[0]); err != nil {
			return err
		}
		var named egress.NamedSecret
		if err := c.do(ctx, http.MethodPut, client.Path("secrets", args[0]), secret, &named); err != nil {
			return err
		}
		return c.result(named, "Tools can send %s to https://%s, as %s: %s", named.Name, named.Host, named.Header, named.Format)
	})
	set.Flags().StringVar(&secret.Header, "header", "", "the header that carries it (default Authorization)")
	set.Flags().StringVar(&secret.Format, "format", "", `the header's text, with {} for the value (default "Bearer {}" for Authorization, else "{}")`)
	cmd := c.command("secrets", "List the secrets that tools can use and the model cannot read", 0, 0, c.listSecrets)
	cmd.AddCommand(
		c.command("list", cmd.Short, 0, 0, c.listSecrets),
		set,
		c.command("remove NAME", "Remove a secret", 1, 1, func(ctx context.Context, args []string) error {
			if err := c.do(ctx, http.MethodDelete, client.Path("secrets", args[0]), nil, nil); err != nil {
				return err
			}
			return c.result(map[string]string{"name": args[0]}, "Removed.")
		}),
	)
	return cmd
}

func (c *cli) listSecrets(ctx context.Context, _ []string) error {
	secrets, err := list[egress.NamedSecret](ctx, c, "/api/secrets")
	if err != nil {
		return err
	}
	return c.table(secrets, "There is none. `hearth secrets set NAME HOST` adds one.", []string{"NAME", "HOST", "HEADER"}, rowsOf(secrets.Items, func(s egress.NamedSecret) []string {
		return []string{s.Name, s.Host, s.Header + ": " + s.Format}
	}))
}
