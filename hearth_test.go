package hearth_test

import (
	"context"
	"strings"
	"testing"

	"hearth"
	"hearth/chat"
	"hearth/model"
	"hearth/model/modeltest"
	"hearth/tool"
)

func TestTheLibraryAsksBeforeGraveActionsAndReportsFailures(t *testing.T) {
	opened, home := 0, t.TempDir()
	door := tool.New("open_door", "", func(context.Context, struct{}) (string, error) { opened++; return "open", nil })
	door.Effect = chat.Grave
	for want, approve := range []func(context.Context, chat.Approval) bool{nil, func(context.Context, chat.Approval) bool { return true }} {
		var script modeltest.Model
		script.Will(modeltest.Call("open_door", ""), modeltest.Say("Done."), modeltest.Fail(model.Format))
		assistant, err := hearth.Open(t.Context(), hearth.Options{Home: home, Model: &script, Approve: approve}, door)
		if err != nil {
			t.Fatal(err)
		}
		if reply, err := assistant.Ask(t.Context(), "open up"); reply != "Done." || err != nil || opened != want {
			t.Errorf("got %q, %v; opened %d times, want %d", reply, err, opened, want)
		}
		if _, err := assistant.Ask(t.Context(), "hi"); err == nil || !strings.Contains(err.Error(), "scripted") {
			t.Errorf("a failed turn gave %v", err)
		}
		if err := assistant.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
