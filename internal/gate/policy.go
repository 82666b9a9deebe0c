package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hearth/chat"
	"hearth/tool"
)

// Hook sits around every tool call, outside the gate, so it cannot loosen it. Either function may be nil.
type Hook struct {
	// Before may change a call, or refuse it with an error. It runs again when a call resumes.
	Before func(ctx context.Context, c tool.Caller, call chat.Call) (chat.Call, error)
	// After may change the text of a result.
	After func(ctx context.Context, c tool.Caller, call chat.Call, text string) string
}

// AddHook adds a hook. Hooks run in the order in which they were added.
func (g *Gate) AddHook(h Hook) { g.hooks = append(g.hooks, h) }

// Request is a call that is put to the gate.
type Request struct {
	Caller tool.Caller
	Call   chat.Call
	// Doubtful names the tools with an earlier call whose outcome is unknown.
	Doubtful []string
	// Approval is what the person was asked about this call, if anything, and Verdict their answer.
	Approval *chat.Approval
	Verdict  chat.Verdict
}

// Ruling is what the gate decides.
type Ruling int

// The rulings. The zero value refuses.
const (
	Refuse Ruling = iota
	Ask
	Run
)

// Checked is a call with its ruling. Finish it with one of Run, Refused and Unrun.
type Checked struct {
	Ruling Ruling
	// Call is the call as it would run, out of use_tool and through the hooks.
	Call   chat.Call
	Action tool.Action

	gate    *Gate
	request Request
	timeout time.Duration
	reason  string
	outcome chat.Outcome // of a refusal
}

// Skip refuses a call without a look at it, for a caller that only needs to end it.
func (g *Gate) Skip(r Request) *Checked {
	return &Checked{Call: unwrap(r.Call), gate: g, request: r, outcome: chat.Errored}
}

// Check rules on a call. It runs no tool and stores nothing.
func (g *Gate) Check(ctx context.Context, r Request) *Checked {
	c := g.Skip(r)
	for _, h := range g.hooks {
		if h.Before == nil {
			continue
		}
		changed, err := h.Before(ctx, r.Caller, c.Call)
		if err != nil {
			c.outcome, c.reason = chat.Denied, err.Error()
			return c
		}
		c.Call.Name, c.Call.Arguments = changed.Name, changed.Arguments
	}
	t := g.lookup(c.Call.Name)
	if t == nil || !r.Caller.Permits(t.Info()) {
		c.reason = fmt.Sprintf("There is no tool named %.64q. find_tools finds the ones that exist.", c.Call.Name)
		return c
	}
	c.timeout = t.Info().Timeout
	err := g.guarded(c.Call.Name, func() (err error) {
		c.Action, err = t.Prepare(r.Caller, c.Call.Arguments)
		return err
	})
	if err != nil {
		c.reason = err.Error()
		return c
	}
	c.outcome = chat.Denied
	c.Ruling, c.reason = rule(r, c.Call, c.Action)
	return c
}

// rule is the whole policy. Refusals come first, so a deny always wins.
func rule(r Request, call chat.Call, a tool.Action) (Ruling, string) {
	exec := r.Caller.Conversation.Options.Exec
	switch role := r.Caller.Person.Role; {
	case role != chat.Owner && role != chat.Member:
		return Refuse, "Guests have not been granted this tool."
	case exec == chat.ExecDeny && a.Effect != chat.Read:
		return Refuse, "The person has switched off tools that change anything in this conversation."
	case r.Verdict == chat.Deny:
		return Refuse, "The person said no, so this did not run. Don't try it another way."
	case r.Verdict == chat.Withdrawn:
		return Refuse, "This did not run: the person sent a new message instead of approving it."
	case r.Verdict == chat.Expired:
		return Refuse, "This did not run: nobody approved it in time."
	case r.Approval != nil && (r.Approval.Tool != call.Name || r.Approval.Arguments != call.Arguments || r.Approval.Effect != a.Effect):
		return Refuse, "This did not run: it changed after the person was asked."
	case r.Approval != nil && r.Verdict == chat.Allow:
		return Run, ""
	case r.Approval != nil:
		return Ask, r.Approval.Reason
	}

	switch a.Effect {
	case chat.Read:
		return Run, ""
	case chat.Local:
	case chat.Outward:
		if r.Caller.Exposed {
			return Ask, "It sends text that the assistant wrote off this machine, after the assistant read text from outside."
		}
	case chat.Lasting:
		if r.Caller.Exposed {
			return Ask, "It saves something that is later obeyed or run, after the assistant read text from outside."
		}
	default:
		return Ask, "It is dangerous, or cannot be undone."
	}
	switch {
	case !a.Repeatable && !a.Contained && slices.Contains(r.Doubtful, call.Name):
		return Ask, "An earlier try was interrupted and may have worked, so this could do it twice."
	case exec == chat.ExecAsk:
		return Ask, "This conversation is set to ask before any change."
	}
	return Run, ""
}

// Approval returns the question for a call whose ruling is Ask.
func (c *Checked) Approval() chat.Approval {
	approver, patience := c.request.Caller.Person.ID, 24*time.Hour
	if c.Action.Effect == chat.Grave {
		approver, patience = chat.OwnerID, 10*time.Minute
	}
	return chat.Approval{
		ID: chat.NewID(), Call: c.Call.ID, Tool: c.Call.Name, Arguments: c.Call.Arguments, Effect: c.Action.Effect,
		Reason: c.reason, Approver: approver, Expires: time.Now().Add(patience).UTC().Truncate(time.Second),
	}
}
