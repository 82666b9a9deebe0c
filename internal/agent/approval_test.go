package agent_test

import (
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/store"
	. "hearth/model/modeltest" //nolint:revive // scripts read best without the prefix
)

func pending(a *apptest.App) (approval store.PendingApproval) {
	a.Eventually("one approval waits", func() bool {
		all := apptest.List[store.PendingApproval](a, "/approvals")
		if len(all) == 1 {
			approval = all[0]
		}
		return len(all) == 1
	})
	return approval
}

func decide(a *apptest.App, approval store.PendingApproval, verdict chat.Verdict) {
	a.Do("POST", "/approvals/"+approval.ID, map[string]any{"decision": verdict}, nil)
}

// asking returns a conversation that has read outside text, and waits to send something out.
func asking(t *testing.T) (a *apptest.App, c string, seq int64, send *probe) {
	send = newProbe("send", chat.Outward, chat.Own)
	a = apptest.New(t, apptest.Tools(send, newProbe("page", chat.Read, chat.Outside)))
	c = a.Conversation()
	a.Model.Will(Call("send", args{"before"}), Call("page", args{}), Calls(Of("send", args{"after"}), Of("recall", `{"query":"x"}`)), Say("Finished."))
	seq = a.Turn(c, "go", chat.Waiting).Input
	if got := pending(a); got.Conversation != c || got.Arguments != `{"text":"after"}` || !strings.Contains(got.Reason, "outside") || len(outcomes(a, c)) != 3 {
		t.Fatalf("asked %+v, with results %v", got, outcomes(a, c))
	}
	return a, c, seq, send
}

func settled(t *testing.T, a *apptest.App, send *probe, verdict chat.Verdict, want ...string) {
	t.Helper()
	if got := send.ran(); !slices.Equal(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
	if left := apptest.List[store.PendingApproval](a, "/approvals"); len(left) > 0 {
		t.Errorf("still waiting: %+v", left)
	}
	if r := apptest.List[store.AuditRecord](a, "/audit")[0]; r.Tool != "send" || r.Verdict != verdict {
		t.Errorf("the audit says %+v, want %s", r, verdict)
	}
}

func TestAnApprovalOutlivesARestartAndIsAnsweredOnce(t *testing.T) {
	a, c, seq, send := asking(t)
	a.Restart()
	approval := pending(a)
	decide(a, approval, chat.Allow)
	if a.Refusal("POST", "/approvals/"+approval.ID, map[string]any{"decision": "allow"}).Status != 404 || a.Ended(c, seq).Reply != "Finished." {
		t.Error("it took a second answer, or did not go on")
	}
	settled(t, a, send, chat.Allow, "before", "after")
}

func TestADenialIsTheResultAndTheTurnGoesOn(t *testing.T) {
	a, c, seq, send := asking(t)
	decide(a, pending(a), chat.Deny)
	a.Ended(c, seq)
	sees(t, a, "said no")
	settled(t, a, send, chat.Deny, "before")
}

func TestANewMessageWithdrawsTheRequestButACommandDoesNot(t *testing.T) {
	a, c, _, send := asking(t)
	if !strings.Contains(a.Say(c, "/status"), "asks first") {
		t.Error("/status does not say that the conversation is exposed")
	}
	pending(a)
	a.Say(c, "never mind")
	sees(t, a, "new message instead", "never mind")
	settled(t, a, send, chat.Withdrawn, "before")
}

func TestCancelWithdrawsTheRequest(t *testing.T) {
	a, c, seq, send := asking(t)
	a.Do("POST", "/conversations/"+c+"/cancel", nil, nil)
	a.Ended(c, seq)
	settled(t, a, send, chat.Withdrawn, "before")
}

func TestSilenceDenies(t *testing.T) {
	a, c, seq, send := asking(t)
	a.Must(a.DB.Exec(t.Context(), `UPDATE events SET body = replace(body, '"expires":"2', '"expires":"1') WHERE kind = 'approval'`))
	a.Must(a.DB.Exec(t.Context(), "UPDATE jobs SET due = 0 WHERE kind = 'wake'")) // as if a day had passed
	a.Restart()
	a.Ended(c, seq)
	sees(t, a, "in time")
	settled(t, a, send, chat.Expired, "before")
}

func TestCompactionEndsExposureUntilAHandleIsOpened(t *testing.T) {
	a, c, seq, send := asking(t)
	decide(a, pending(a), chat.Deny)
	a.Ended(c, seq)
	a.Say(c, "/compact")
	a.Model.Will(Call("send", args{"clean"}), Say("Sent."))
	a.Say(c, "send it")
	sees(t, a, "not Finished.", "not <outside>\n")

	page := slices.IndexFunc(apptest.List[chat.Event](a, "/conversations/"+c+"/log"), func(e chat.Event) bool {
		r, _ := e.Body.(chat.CallResult)
		return r.Tool == "page"
	})
	a.Model.Will(Call("read_more", map[string]any{"handle": page + 1}), Call("send", args{"again"}))
	a.Turn(c, "look again", chat.Waiting)
	if got := send.ran(); !slices.Equal(got, []string{"before", "clean"}) {
		t.Errorf("sent %q", got)
	}
}

func TestExecTightensTheGate(t *testing.T) {
	p := newProbe("p", chat.Local, chat.Own)
	a := apptest.New(t, apptest.Tools(p))
	c := a.Conversation()
	a.Say(c, "/exec deny")
	a.Model.Will(Call("p", args{}), Say("No."), Call("p", args{}))
	a.Say(c, "go")
	a.Say(c, "/EXEC ask")
	if a.Turn(c, "go", chat.Waiting); len(p.ran()) > 0 {
		t.Error("it ran")
	}
}
