package shell_test

import (
	"testing"

	"hearth/chat"
	"hearth/internal/gate"
	"hearth/tool"
)

func TestAMemberUsesASecretOnlyWithTheOwnersYes(t *testing.T) {
	r := newRig(t)
	r.Do("PUT", "/secrets/maps", args{"host": "maps.invalid", "value": "a-long-enough-value"}, nil)
	ann := chat.Person{ID: "ann", Name: "Ann", Role: chat.Member}
	caller := tool.Caller{
		Conversation: chat.Conversation{ID: r.c, Person: ann.ID}, Person: ann,
		Permits: gate.Selection{}.Permits, Given: func(string) bool { return true },
	}
	for name, arguments := range map[string]string{
		"shell": `{"command": "true", "secrets": ["maps"]}`, "web_fetch": `{"url": "https://maps.invalid/", "secret": "maps"}`,
	} {
		checked := r.Gate.Check(t.Context(), gate.Request{Caller: caller, Call: chat.Call{Name: name, Arguments: arguments}})
		if approval := checked.Approval(); checked.Ruling != gate.Ask || approval.Approver != chat.OwnerID {
			t.Errorf("%s: the ruling is %d, with %+v", name, checked.Ruling, approval)
		}
	}
}
