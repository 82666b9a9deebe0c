package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/memory"
	"hearth/internal/store"
	"hearth/model"
	. "hearth/model/modeltest" //nolint:revive // scripts read best without the prefix
)

func TestEditingAQueuedMessageLeavesTheEarlierWorkStanding(t *testing.T) {
	pay := newProbe("pay", chat.Outward, chat.Own)
	for _, first := range []Step{Call("pay", args{"bill"}), Say("It is due in May.")} {
		a := apptest.New(t, apptest.Tools(pay))
		c := a.Conversation()
		reached, release := make(chan struct{}), make(chan struct{})
		a.Model.Will(Hold("", reached, release, first), Say("Typo noted."))
		a.Post(c, "the bill")
		<-reached
		seq := a.Post(c, "thnaks")
		close(release)
		a.Ended(c, seq)
		a.Do("POST", "/conversations/"+c+"/redo?wait=true", map[string]any{"seq": seq, "text": "thanks"}, nil)
		sees(t, a, "the bill", "thanks", "not thnaks", "not Typo")
		if last := a.Model.Last(); !strings.Contains(last, "got bill") && !strings.Contains(last, "due in May") {
			t.Errorf("the first message's work is gone:\n%s", last)
		}
	}
}

func TestAReplyInFlightCannotBringBackWhatIsForgotten(t *testing.T) {
	a := apptest.New(t)
	var fact memory.Item
	a.Do("POST", "/memories", args{"The safe word is zanzibarquokka"}, &fact)
	c, reached, release := a.Conversation(), make(chan struct{}), make(chan struct{})
	a.Model.Will(Hold("", reached, release, Say("It is zanzibarquokka.")), Say("I don't know."))
	seq := a.Post(c, "what is the safe word?")
	<-reached
	a.Do("DELETE", fmt.Sprint("/memories/", fact.ID), nil, nil)
	close(release)
	if got := a.Ended(c, seq).Reply; got != "I don't know." {
		t.Errorf("got %q", got)
	}
	sees(t, a, "not zanzibarquokka")
}

func TestAnInterruptedCallStillAsksInALaterTurn(t *testing.T) {
	send := newProbe("send", chat.Outward, chat.Own)
	a := apptest.New(t, apptest.Tools(send))
	c, reached := a.Conversation(), send.hangOnce()
	a.Model.Will(Call("send", args{}), Call("send", args{}), Say("Sent."), Call("send", args{}))
	a.Post(c, "send it")
	<-reached
	a.Say(c, "/stop")
	seq := a.Turn(c, "try again", chat.Waiting).Input
	decide(a, pending(a), chat.Allow)
	a.Ended(c, seq)
	a.Say(c, "and another")
}

func TestARejectedReplyCannotSpoilLaterTurns(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	a.Model.Will(Say("poison"))
	a.Say(c, "hello")
	a.Model.Will(slices.Repeat([]Step{Fail(model.Format)}, 3)...)
	if got := a.Turn(c, "one", chat.Failed); !strings.Contains(got.Error, "/compact") {
		t.Errorf("got %q", got.Error)
	}
	a.Say(c, "two")
	sees(t, a, "hello", "two", "not poison")
}

func TestAWaitIsReportedAgainForARepeatedKey(t *testing.T) {
	a := apptest.New(t, apptest.Tools(newProbe("grave", chat.Grave, chat.Own)))
	c := a.Conversation()
	a.Model.Will(Call("grave", args{}))
	send := func() (answer chat.Answer) {
		a.Do("POST", "/conversations/"+c+"/messages?wait=true", map[string]string{"text": "go", "key": "k"}, &answer)
		return answer
	}
	send()
	a.Say(c, "/status")
	if got := send(); got.Status != chat.Waiting {
		t.Errorf("got %+v", got)
	}
	a.Say(c, "/exec deny")
	a.Ended(c, 1)
	if got, left := send(), apptest.List[store.PendingApproval](a, "/approvals"); got.Status != chat.Done || len(left) > 0 {
		t.Errorf("got %+v, with %d approvals left", got, len(left))
	}
}

func TestACommandQueuedBeforeAStopIsAnswered(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	reached := hang(a, "")
	a.Post(c, "hello")
	<-reached
	seq := a.Post(c, "/status")
	if a.Say(c, "/stop"); !strings.Contains(a.Ended(c, seq).Reply, "Model") {
		t.Error("/status got no answer")
	}
}
