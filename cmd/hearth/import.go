package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"hearth/internal/client"
	"hearth/internal/feature/importer"
)

func (c *cli) importCommand() *cobra.Command {
	return c.command("import PATH", "Import a transcript file, or with - a pipe; importing again adds nothing", 1, 1,
		func(ctx context.Context, args []string) error { return c.importFile(ctx, args[0]) })
}

func (c *cli) importFile(ctx context.Context, path string) (err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = openFile(path); err != nil {
			return err
		}
		defer file.Close()
	}
	var report importer.ImportReport
	if err := c.upload(ctx, "/api/import", file, &report); err != nil {
		return err
	}
	text := fmt.Sprintf("Imported %s.", count(report.Added, "message"))
	if report.Known > 0 {
		text += fmt.Sprintf(" Imported before: %d.", report.Known)
	}
	if report.Forgotten > 0 {
		text += fmt.Sprintf(" Left out, as you had deleted them: %d.", report.Forgotten)
	}
	if report.Warning != "" {
		c.note("%s", report.Warning)
	}
	if err := c.result(report, "%s", text); err != nil || report.Skipped == 0 {
		return err
	}
	for _, problem := range report.Problems {
		c.note("%s", problem)
	}
	if more := report.Skipped - len(report.Problems); more > 0 {
		c.note("and %d more", more)
	}
	return failf("Skipped %s. Mend the file and import it again: nothing is added twice.", count(report.Skipped, "line"))
}

// openFile opens a file that a person named.
func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, failf("%s is a folder. Name a file in it.", path)
	}
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failf("Cannot read %s: %v. Check the path.", path, cause.Err)
	}
	return file, err
}

// upload posts the content of a file or a pipe, and decodes the reply into out.
func (c *cli) upload(ctx context.Context, path string, file *os.File, out any) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	post := func(api *client.Client, body io.Reader) error {
		if _, imports := out.(*importer.ImportReport); imports {
			defer c.showIndexing(ctx, api)()
		}
		return api.Do(ctx, http.MethodPost, path, body, out)
	}
	if info.Mode().IsRegular() {
		return c.with(ctx, func(api *client.Client) error {
			return post(api, io.NewSectionReader(file, 0, info.Size()))
		})
	}
	return c.with(ctx, func(api *client.Client) error {
		r, w := io.Pipe() // closing it ends a read, which closing the file may not
		go func() {
			_, err := io.Copy(w, file)
			w.CloseWithError(err)
		}()
		defer context.AfterFunc(ctx, func() { r.Close() })()
		err := post(api, r)
		if errors.Is(err, client.ErrLost) {
			return failf("The upload broke off, and a pipe cannot be read twice. Run the command again.")
		}
		return err
	})
}
