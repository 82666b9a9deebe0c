// Package importer brings other systems' history into Hearth. It calls no
// model, and importing the same thing again adds nothing.
package importer

import (
	"context"
	"errors"
	"io"
	"net/http"

	"hearth/chat"
	"hearth/internal/host"
	"hearth/internal/rest"
	"hearth/internal/store"
)

// Index is the part that makes messages searchable.
type Index interface {
	CatchUpWords(ctx context.Context) error
	// CatchUp adds the vectors. Its error is a chat.ErrUnavailable if they must wait.
	CatchUp(ctx context.Context) error
}

// ImportReport says what an import did.
type ImportReport struct {
	store.HistoryCounts
	Skipped  int      `json:"skipped" doc:"Lines that could not be read."`
	Problems []string `json:"problems" doc:"Why, for the first twenty."`
	Warning  string   `json:"warning,omitempty" doc:"Why the messages cannot be searched by meaning yet."`
}

func (r *ImportReport) skip(problem string) {
	if r.Skipped++; len(r.Problems) < 20 {
		r.Problems = append(r.Problems, problem)
	}
}

type importer struct {
	*host.Host
	index Index
}

// Install adds the import route.
func Install(h *host.Host, index Index) error {
	im := importer{h, index}
	rest.Reply(h.API, rest.Route{
		Pattern: "POST /api/import", ID: "importHistory", Summary: "Import a transcript file, and answer when it is searchable",
		Upload: "application/octet-stream", Limit: h.ImportLimit(),
	}, func(ctx context.Context, who rest.Identity, _ *rest.None) (ImportReport, error) {
		if who.Role == chat.Guest {
			return ImportReport{}, chat.Problemf(chat.ErrForbidden, "Guests cannot import.")
		}
		report, err := im.run(ctx, who.Scope(), rest.Request(ctx).Body)
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			err = h.ImportLimit().Check(tooLarge.Limit + 1)
		}
		return report, err
	})
	return nil
}

// A batch is one transaction, and short enough not to hold up a conversation.
const (
	batchMessages = 500
	batchBytes    = 2 << 20
)

func (im importer) run(ctx context.Context, scope chat.Scope, file io.Reader) (ImportReport, error) {
	report := ImportReport{Problems: []string{}}
	var batch []store.PastMessage
	size := 0
	flush := func() error {
		if err := im.DB.Room(); err != nil {
			return err
		}
		err := im.DB.AddHistory(ctx, scope, batch, &report.HistoryCounts)
		batch, size = batch[:0], 0
		return errors.Join(err, im.index.CatchUpWords(ctx))
	}
	t := transcript{person: scope.Person, zone: im.Zone(), limit: im.MessageLimit(), skip: report.skip}
	err := t.read(file, func(m store.PastMessage, bytes int) error {
		if batch, size = append(batch, m), size+bytes; len(batch) < batchMessages && size < batchBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err == nil {
		if err = im.index.CatchUp(ctx); errors.Is(err, chat.ErrUnavailable) {
			report.Warning, err = err.Error(), nil
		}
	}
	switch {
	case err != nil || report.HistoryCounts != store.HistoryCounts{}:
	case report.Skipped > 0:
		err = chat.Problemf(chat.ErrInvalid, "Nothing was imported: %s. A transcript has one JSON object a line, with conversation, time and text.", report.Problems[0])
	default:
		err = chat.Problemf(chat.ErrInvalid, "Nothing was imported: the file has no messages.")
	}
	return report, err
}
