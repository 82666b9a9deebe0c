// Package usage reports what the models were asked and what it cost.
package usage

import (
	"context"
	"encoding/json"
	"io"

	"hearth/chat"
	"hearth/internal/host"
	"hearth/internal/rest"
	"hearth/internal/router/spend"
	"hearth/internal/store"
)

// nearlyUsed is the share of a cap at which the doctor warns.
const nearlyUsed = 0.8

type service struct {
	db     *store.DB
	ledger *spend.Ledger
}

// Install implements host.Part.
func Install(_ context.Context, h *host.Host) error {
	s := service{h.DB, h.Models.Ledger}
	rest.Reply(h.API, rest.Route{Pattern: "GET /api/usage", ID: "getUsage", Summary: "Sum up model calls, and show the spending caps"}, s.report)
	rest.Reply(h.API, rest.Route{Pattern: "GET /api/conversations/{id}/metrics", ID: "getConversationMetrics", Summary: "Measure a conversation"}, s.metrics)
	h.AddExport(s.export)
	h.AddCheck(s.check)
	return nil
}

// SpendingReport is the household's usage for the owner, and their own for anyone else.
type SpendingReport struct {
	spend.Breakdown
	Caps []spend.Cap `json:"caps"`
}

func (s service) report(ctx context.Context, who rest.Identity, in *struct {
	Days int `query:"days" default:"30" minimum:"1" maximum:"3660" doc:"How many days to cover, today included."`
},
) (r SpendingReport, err error) {
	scope := who.Scope()
	if who.Role == chat.Owner { // who pays the bill; the sums hold no text and no conversation
		scope = chat.Housekeeping()
	}
	if r.Breakdown, err = s.ledger.Breakdown(ctx, scope, in.Days); err == nil {
		r.Caps, err = s.ledger.Caps(ctx, scope)
	}
	return r, err
}

// ConversationMetrics measures a conversation, with the steps that were taken back.
type ConversationMetrics struct {
	Turns       int         `json:"turns"`
	ToolCalls   int         `json:"tool_calls"`
	Compactions int         `json:"compactions"`
	Model       spend.Tally `json:"model" doc:"Its model calls, background work included."`
}

func (s service) metrics(ctx context.Context, who rest.Identity, in *struct {
	ID string `path:"id"`
},
) (ConversationMetrics, error) {
	calls, err := s.ledger.Conversation(ctx, who.Scope(), in.ID)
	if err != nil {
		return ConversationMetrics{}, err
	}
	m, _, err := store.One(ctx, s.db, func(r store.Row) (m ConversationMetrics, err error) {
		err = r.Scan(&m.Turns, &m.ToolCalls, &m.Compactions)
		return m, err
	}, `SELECT COUNT(*) FILTER (WHERE kind = $2), COUNT(*) FILTER (WHERE kind = $3), COUNT(*) FILTER (WHERE kind = $4)
		FROM events WHERE conversation = $1`, in.ID, chat.End{}.Kind(), chat.CallResult{}.Kind(), chat.Compaction{}.Kind())
	m.Model = calls
	return m, err
}

func (s service) export(ctx context.Context, scope chat.Scope, create func(name string) (io.Writer, error)) error {
	file, err := create("usage.jsonl")
	if err != nil {
		return err
	}
	lines := json.NewEncoder(file)
	return s.ledger.Each(ctx, scope, func(r spend.Record) error { return lines.Encode(r) })
}

func (s service) check(ctx context.Context) (findings []host.Finding) {
	const part = "spending"
	caps, err := s.ledger.Caps(ctx, chat.Housekeeping())
	if err != nil {
		return []host.Finding{{Part: part, Level: host.Failure, Text: "The record of spending cannot be read: " + err.Error(), Fix: "Check the data folder and its disk."}}
	}
	for _, c := range caps {
		switch {
		case c.Spent > 0 && c.Spent >= nearlyUsed*c.Limit:
			findings = append(findings, host.Finding{Part: part, Level: host.Warning, Text: c.String() + ".", Fix: "Raise it with `" + c.Raise(0) + "`."})
		case c.Covers == spend.Everyone:
			findings = append(findings, host.Finding{Part: part, Level: host.OK, Text: c.String() + "."})
		}
	}
	return findings
}
