package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/tool"
)

func TestAFolderKeepsItsMarkAndGoesWithItsConversation(t *testing.T) {
	a := apptest.New(t)
	caller, elsewhere := tool.Caller{Conversation: chat.Conversation{ID: a.Conversation()}}, t.TempDir()
	for _, step := range []struct {
		exposed bool
		want    chat.Origin
	}{{false, chat.Own}, {true, chat.Outside}, {false, chat.Outside}} {
		caller.Exposed = step.exposed
		folder, err := a.Work.ForWriting(caller)
		if a.Must(err); folder.Origin() != step.want {
			t.Errorf("%+v: got %s", step, folder.Origin())
		}
		a.Restart()
	}

	folder := a.Work.Of(caller.Conversation.ID)
	a.Must(os.MkdirAll(filepath.Join(folder.Path, "locked", "inner"), 0o700))
	a.Must(os.Chmod(filepath.Join(folder.Path, "locked"), 0o500))
	a.Must(os.WriteFile(filepath.Join(elsewhere, "kept"), nil, 0o600))
	a.Must(os.Symlink(elsewhere, filepath.Join(folder.Path, "link")))
	a.Do("DELETE", "/conversations/"+caller.Conversation.ID, nil, nil)
	_, gone := os.Stat(folder.Private)
	if _, kept := os.Stat(filepath.Join(elsewhere, "kept")); gone == nil || kept != nil {
		t.Errorf("the folder: %v; the file behind a link: %v", gone, kept)
	}
}
