package api

import (
	"cmp"
	"context"
	"math"

	"hearth/chat"
	"hearth/internal/rest"
	"hearth/internal/store"
)

// ApprovalAnswer is a person's answer to an approval.
type ApprovalAnswer struct {
	Decision chat.Verdict `json:"decision" enum:"allow,deny"`
	Always   bool         `json:"always,omitempty" doc:"With allow: make the approval's grants stand."`
}

func (d door) approvalRoutes() {
	rest.Reply(d.API, rest.Route{Pattern: "GET /api/approvals", ID: "listApprovals", Summary: "The approvals that wait for you"},
		func(ctx context.Context, who rest.Identity, _ *rest.None) (rest.List[store.PendingApproval], error) {
			return rest.ListOf(d.DB.Approvals(ctx, who.Scope()))
		})
	rest.Do(d.API, rest.Route{Pattern: "POST /api/approvals/{id}", ID: "answerApproval", Summary: "Allow or deny a tool call"},
		func(ctx context.Context, who rest.Identity, in *struct {
			ID   string `path:"id"`
			Body ApprovalAnswer
		}) error {
			return d.Agent.Decide(ctx, who.Scope(), chat.Decision{Approval: in.ID, Verdict: in.Body.Decision, Always: in.Body.Always})
		})
	rest.Reply(d.API, rest.Route{Pattern: "GET /api/audit", ID: "listAudit", Summary: "What became of your tool calls, newest first"},
		func(ctx context.Context, who rest.Identity, in *struct {
			Before int64 `query:"before" minimum:"0" doc:"Only those before the record with this id."`
			Limit  int   `query:"limit" default:"100" minimum:"1" maximum:"1000"`
		}) (rest.List[store.AuditRecord], error) {
			return rest.ListOf(d.DB.AuditTrail(ctx, who.Scope(), cmp.Or(in.Before, math.MaxInt64), in.Limit))
		})
}
