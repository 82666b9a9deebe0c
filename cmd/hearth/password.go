package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"hearth/internal/feature/login"
)

func (c *cli) passwordCommand() *cobra.Command {
	return group("password", "Recover from a lost password",
		c.command("reset", "Remove the password, end all logins, and print a link for setting a new one", 0, 0, c.resetPassword))
}

func (c *cli) resetPassword(ctx context.Context, _ []string) error {
	var reset login.Link
	if err := c.do(ctx, http.MethodPost, "/api/password/reset", nil, &reset); err != nil {
		return err
	}
	if c.holder.Temporary {
		c.note("Start Hearth with `hearth serve`, and open this link. It works once.")
	} else {
		c.note("Open this link to set a new password. It works once.")
	}
	return c.result(reset, "%s", reset.Link)
}
