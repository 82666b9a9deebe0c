package permissions_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/host"
	"hearth/internal/store"
	"hearth/model/modeltest"
	"hearth/tool"
)

type args struct {
	Door string `json:"door"`
}

// doors returns an app with a grave tool, and a function that tries it and says what came of that.
func doors(t *testing.T) (*apptest.App, func(door string) (string, store.PendingApproval)) {
	a := apptest.New(t, apptest.Tools(&tool.Func[args]{Name: "open_door", Group: "house", Plan: func(_ tool.Caller, a args) (tool.Action, error) {
		return tool.Action{Effect: chat.Grave, Grants: []chat.Grant{{Kind: "door", Value: a.Door}}, Run: func(context.Context) (tool.Result, error) { return tool.Own("open"), nil }}, nil
	}}))
	return a, func(door string) (string, store.PendingApproval) {
		a.Model.Will(modeltest.Call("open_door", args{door}))
		c := a.Conversation()
		a.Do("POST", "/conversations/"+c+"/messages?wait=true", map[string]string{"text": "open"}, nil)
		for _, approval := range apptest.List[store.PendingApproval](a, "/approvals") {
			if approval.Conversation == c {
				return "ask", approval
			}
		}
		return string(apptest.Bodies[chat.CallResult](a, c)[0].Outcome), store.PendingApproval{}
	}
}

func TestAGrantIsOfferedAfterRepeatsAndIsNarrow(t *testing.T) {
	a, try := doors(t)
	for i := range 3 {
		got, approval := try("shed")
		if got != "ask" || approval.Offer != (i == 2) {
			t.Fatalf("try %d: %s, %+v", i, got, approval)
		}
		a.Do("POST", "/approvals/"+approval.ID, map[string]any{"decision": "allow", "always": i == 2}, nil)
		a.Ended(approval.Conversation, 1)
	}
	a.Restart()
	shed, _ := try("shed")
	front, _ := try("front")
	grants := apptest.List[store.StandingGrant](a, "/grants")
	if shed != "ok" || front != "ask" || len(grants) != 1 || grants[0].Value != "shed" {
		t.Fatalf("shed: %s, front: %s, grants: %+v", shed, front, grants)
	}

	a.Set("rules.never.action", "deny")
	if got, _ := try("shed"); got != "denied" {
		t.Errorf("a grant beat a deny: %s", got)
	}
	a.Set("rules.never.action", "")
	a.Do("DELETE", "/grants/"+grants[0].ID, nil, nil)
	if got, approval := try("shed"); got != "ask" || approval.Offer {
		t.Errorf("after revoking: %s, %+v", got, approval)
	}
}

func TestRulesMatchByToolPersonChannelAndProfile(t *testing.T) {
	a, try := doors(t)
	a.Do("PATCH", "/settings", map[string]string{"rules.easy.action": "allow", "rules.easy.tools": "house, opne_door"}, nil)
	for _, test := range [][4]string{
		{"deny", "tools", "open_*", "denied"}, {"deny", "tools", "recall", "ok"}, {"ask", "people", "owner", "ask"}, {"deny", "people", "guest", "ok"},
		{"deny", "channels", "api", "denied"}, {"deny", "channels", "telegram", "ok"}, {"ask", "profiles", "web", "ask"}, {"ask", "profiles", "worker", "ok"},
	} {
		rule := map[string]string{"rules.r.tools": "", "rules.r.people": "", "rules.r.channels": "", "rules.r.profiles": "", "rules.r.action": test[0]}
		rule["rules.r."+test[1]] = test[2]
		a.Do("PATCH", "/settings", rule, nil)
		if got, _ := try("shed"); got != test[3] {
			t.Errorf("%v: got %s", test, got)
		}
	}
	findings := apptest.List[host.Finding](a, "/doctor")
	for _, want := range []string{`"opne_door"`, "run unasked"} {
		if !slices.ContainsFunc(findings, func(f host.Finding) bool { return strings.Contains(f.Text, want) }) {
			t.Errorf("the doctor does not say %s", want)
		}
	}
	if got := a.Refusal("PATCH", "/settings", map[string]string{"rules.all.action": "allow"}); !strings.Contains(got.Detail, "name its tools") {
		t.Errorf("a rule that allows everything gave %v", got)
	}
}
