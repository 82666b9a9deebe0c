package apptest

import (
	"net/http"

	"hearth/chat"
	"hearth/internal/store"
	"hearth/model/modeltest"
)

// Try runs a turn in which the model makes one call. It returns the call's
// result, or, if the call waits for a yes, the approval.
func (a *App) Try(conversation, tool string, arguments any) (chat.CallResult, *chat.Approval) {
	a.t.Helper()
	a.Model.Will(modeltest.Call(tool, arguments))
	a.Do(http.MethodPost, "/conversations/"+conversation+"/messages?wait=true", map[string]string{"text": "go on"}, nil)
	for _, pending := range List[store.PendingApproval](a, "/approvals") {
		if pending.Conversation == conversation {
			return chat.CallResult{}, &pending.Approval
		}
	}
	return a.lastResult(conversation), nil
}

// Use is Try for a call that must not ask.
func (a *App) Use(conversation, tool string, arguments any) chat.CallResult {
	a.t.Helper()
	result, approval := a.Try(conversation, tool, arguments)
	if approval != nil {
		a.t.Fatalf("%s asked: %s", tool, approval.Reason)
	}
	return result
}

// Allow says yes to an approval, for good if always is set, and returns the call's result.
func (a *App) Allow(conversation string, approval *chat.Approval, always bool) chat.CallResult {
	a.t.Helper()
	if approval == nil {
		a.t.Fatal("the call did not ask")
		return chat.CallResult{}
	}
	before := len(Bodies[chat.End](a, conversation))
	a.Do(http.MethodPost, "/approvals/"+approval.ID, map[string]any{"decision": "allow", "always": always}, nil)
	a.Eventually("the turn ends", func() bool { return len(Bodies[chat.End](a, conversation)) > before })
	return a.lastResult(conversation)
}

func (a *App) lastResult(conversation string) chat.CallResult {
	results := Bodies[chat.CallResult](a, conversation)
	return results[len(results)-1]
}
