package files

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/internal/memory"
	"hearth/internal/memory/terms"
	"hearth/internal/store"
)

const (
	// searchedBytes is how much of a file's text can be found.
	searchedBytes = 2 << 20
	maxWords      = 12
)

func (f LibraryFile) label() string { return strings.ToLower(f.Name + " " + strings.Join(f.Tags, " ")) }

func termsOf(text string) string {
	found := terms.Of(head(text, searchedBytes))
	slices.Sort(found)
	return " " + store.Text(strings.Join(slices.Compact(found), " ")) + " "
}

// filter narrows a list of files.
type filter struct {
	Query        string `query:"q" maxLength:"500" doc:"Words that must all be in a file's name, tags or text."`
	Tag          string `query:"tag"`
	Category     string `query:"category" enum:"document,spreadsheet,presentation,image,audio,video,archive,text,other"`
	Conversation string `query:"conversation"`
	Limit        int    `query:"limit" default:"200" minimum:"1" maximum:"10000" doc:"The most files."`
	Offset       int    `query:"offset" minimum:"0" doc:"How many files to skip."`
}

// list returns the files that match, the newest first.
func (l *Library) list(ctx context.Context, scope chat.Scope, want filter) ([]LibraryFile, error) {
	if err := l.images.CatchUp(ctx, ""); err != nil {
		return nil, err
	}
	query, args := selectFiles, store.Args(scope)
	param := func(value string) string {
		args = append(args, store.Text(value))
		return fmt.Sprintf("$%d", len(args))
	}
	escape := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
	contains := func(column, text string) string {
		return column + " LIKE " + param("%"+escape.Replace(text)+"%") + " ESCAPE '!'"
	}
	if want.Category != "" {
		query += " AND category = " + param(want.Category)
	}
	if want.Conversation != "" {
		query += " AND conversation = " + param(want.Conversation)
	}
	for _, tag := range memory.Tags([]string{want.Tag}) {
		query += " AND " + contains("tags", ","+tag+",")
	}
	words, meant := strings.Fields(strings.ToLower(want.Query)), terms.Query(want.Query)
	for _, word := range words[:min(len(words), maxWords)] {
		var inText []string
		for _, term := range terms.Query(word) {
			if slices.Contains(meant, term) {
				inText = append(inText, contains("terms", " "+term+" "))
			}
		}
		if len(inText) > 0 {
			query += " AND (" + contains("label", word) + " OR " + strings.Join(inText, " AND ") + ")"
		} else if len(meant) == 0 { // among others, a word such as "the" is passed over
			query += " AND " + contains("label", word)
		}
	}
	return store.All(ctx, l.h.DB, scanFile, query+fmt.Sprintf(" ORDER BY created DESC, id LIMIT %d OFFSET %d", want.Limit, want.Offset), args...)
}

func (l *Library) export(ctx context.Context, scope chat.Scope, create func(string) (io.Writer, error)) error {
	all, err := l.list(ctx, scope, filter{Limit: 1 << 30})
	if err != nil || len(all) == 0 {
		return err
	}
	for _, f := range all {
		w, err := create("files/" + f.ID + "/" + f.Name)
		if err != nil {
			return err
		}
		content, err := l.open(ctx, f)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, content)
		if content.Close(); err != nil {
			return err
		}
	}
	w, err := create("files/files.json")
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(all)
}
