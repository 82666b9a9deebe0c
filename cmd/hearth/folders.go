package main

import (
	"context"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hearth/internal/client"
	"hearth/internal/feature/edit"
)

func (c *cli) foldersCommand() *cobra.Command {
	var grant edit.FolderGrant
	add := c.command("add PATH", "Let the assistant read a folder, or change the terms of one", 1, 1, func(ctx context.Context, args []string) (err error) {
		if grant.Path, err = filepath.Abs(args[0]); err != nil {
			return err
		}
		var folder edit.Folder
		if err := c.do(ctx, http.MethodPost, "/api/folders", grant, &folder); err != nil {
			return err
		}
		return c.result(folder, "Granted %s.", folder.Path)
	})
	add.Flags().BoolVar(&grant.Writable, "write", false, "let the file tools change it too")
	add.Flags().BoolVar(&grant.Own, "own", false, "it holds only your own writing, and nothing from outside")
	add.Flags().BoolVar(&grant.Shared, "shared", false, "open it in everyone's conversations")
	add.Flags().StringVar(&grant.Person, "person", "", "open it to this person, and not to the owner")
	cmd := c.command("folders", "List the folders that the assistant may use", 0, 0, c.listFolders)
	cmd.AddCommand(
		c.command("list", cmd.Short, 0, 0, c.listFolders),
		add,
		c.command("remove PATH", "Take a folder back", 1, 1, c.removeFolder),
		c.command("edits", "List the assistant's edits in granted folders", 0, 0, c.listEdits),
		c.command("undo ID", "Undo an edit, unless one of its files has changed since", 1, 1, func(ctx context.Context, args []string) error {
			if err := c.do(ctx, http.MethodPost, client.Path("edits", args[0], "undo"), nil, nil); err != nil {
				return err
			}
			return c.result(map[string]string{"id": args[0]}, "Undone.")
		}),
	)
	return cmd
}

func (c *cli) listFolders(ctx context.Context, _ []string) error {
	folders, err := list[edit.Folder](ctx, c, "/api/folders")
	if err != nil {
		return err
	}
	return c.table(folders, "No folder is granted. `hearth folders add PATH` grants one.", []string{"PATH", "WRITE", "OWN", "FOR"}, rowsOf(folders.Items, func(f edit.Folder) []string {
		if f.Shared {
			f.Person = "everyone"
		}
		return []string{f.Path, strconv.FormatBool(f.Writable), strconv.FormatBool(f.Own), f.Person}
	}))
}

func (c *cli) removeFolder(ctx context.Context, args []string) error {
	folders, err := list[edit.Folder](ctx, c, "/api/folders")
	if err != nil {
		return err
	}
	path, _ := filepath.Abs(args[0]) // one that fails matches nothing
	resolved, _ := filepath.EvalSymlinks(path)
	for _, folder := range folders.Items {
		if folder.Path == path || folder.Path == resolved {
			if err := c.do(ctx, http.MethodDelete, client.Path("folders", folder.ID), nil, nil); err != nil {
				return err
			}
			return c.result(folder, "%s is no longer granted.", folder.Path)
		}
	}
	return failf("%s is not granted. `hearth folders` lists those that are.", path)
}

func (c *cli) listEdits(ctx context.Context, _ []string) error {
	edits, err := list[edit.FolderEdit](ctx, c, "/api/edits")
	if err != nil {
		return err
	}
	return c.table(edits, "There is no edit to undo.", []string{"ID", "TIME", "FILES"}, rowsOf(edits.Items, func(e edit.FolderEdit) []string {
		return []string{e.ID, when(e.Time), strings.Join(e.Files, ", ")}
	}))
}
