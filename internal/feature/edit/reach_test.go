package edit_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/feature/edit"
	"hearth/internal/gate"
	"hearth/internal/needtest"
	"hearth/internal/office/write"
	"hearth/tool"
)

func (r *rig) grant(g edit.FolderGrant) string {
	g.Path, _ = filepath.EvalSymlinks(r.t.TempDir())
	r.Do("POST", "/folders", g, nil)
	return g.Path
}

func TestAFolderIsOpenOnlyToThoseItIsGrantedTo(t *testing.T) {
	r := newRig(t)
	ann := chat.Person{ID: "ann", Name: "Ann", Role: chat.Member}
	r.Must(r.DB.SavePerson(t.Context(), ann))
	folders := map[string]string{
		"owner's": r.grant(edit.FolderGrant{Own: true}), "ann's": r.grant(edit.FolderGrant{Own: true, Person: ann.ID}), "shared": r.grant(edit.FolderGrant{Own: true, Shared: true}),
	}
	for _, who := range []struct {
		conversation chat.Conversation
		sees         string
	}{
		{chat.Conversation{Person: ann.ID}, "ann's shared"},
		{chat.Conversation{Person: chat.OwnerID}, "owner's shared"},
		{chat.Conversation{Person: chat.OwnerID, Shared: true}, "shared"},
	} {
		who.conversation.ID = r.c
		caller := tool.Caller{Conversation: who.conversation, Person: ann, Permits: gate.Selection{}.Permits}
		call := func(name string, a args) string {
			arguments, _ := json.Marshal(a)
			result, _ := r.Gate.Check(t.Context(), gate.Request{Caller: caller, Call: chat.Call{Name: name, Arguments: string(arguments)}}).Run(t.Context())
			return result.Text
		}
		mounts, err := r.Edit.Granted(t.Context(), caller.Scope())
		r.Must(err)
		for name, dir := range folders {
			r.put(filepath.Join(dir, "note"), "diary")
			read, listed := call("read_file", args{"path": filepath.Join(dir, "note")}) == "diary", strings.Contains(call("list_folders", args{}), dir)
			if want := strings.Contains(who.sees, name); read != want || listed != want || (mounts[dir] != "") != want {
				t.Errorf("%+v and the %s folder: read %t, listed %t, mounted as %q", who.conversation, name, read, listed, mounts[dir])
			}
		}
	}
}

func TestOutsideTextIsNotMovedIntoAnOwnFolderUnasked(t *testing.T) {
	r := newRig(t)
	own, downloads := r.grant(edit.FolderGrant{Own: true, Writable: true}), r.grant(edit.FolderGrant{Writable: true})
	move := func(from string) (string, args) {
		r.put(from, "text\n")
		to := filepath.Join(own, filepath.Base(from))
		return to, args{"patch": "*** Begin Patch\n*** Update File: " + from + "\n*** Move to: " + to + "\n*** End Patch\n"}
	}
	to, patch := move("mine")
	r.says("Done", "apply_patch", patch)
	r.holds(to, "text\n")
	r.Must(r.Work.Of(r.c).Mark())
	for _, from := range []string{"upload", filepath.Join(downloads, "download")} {
		to, patch := move(from)
		_, approval := r.Try(r.c, "apply_patch", patch)
		r.holds(to, "(none)")
		r.Allow(r.c, approval, false)
		r.holds(to, "text\n")
	}
}

func TestAPipeStopsNoSearch(t *testing.T) {
	r := newRig(t)
	r.Must(exec.Command(needtest.Program(t, "mkfifo"), r.path("pipe")).Run())
	r.says("Nothing matches", "grep", args{"pattern": "x", "path": "pipe"})
	r.says("not a directory", "glob", args{"path": "pipe/inner"})
	r.says("not a directory", "write_file", args{"path": "pipe/inner", "content": "x"})
}

func TestAPDFIsReadAsText(t *testing.T) {
	r := newRig(t)
	data, err := write.PDF(write.Document{Markdown: "# Lease\n\nIt ends in March."})
	r.Must(err)
	r.put("lease.pdf", string(data))
	r.says("It ends in March.", "read_file", args{"path": "lease.pdf"})
	// This one has no byte that text lacks, and the empty line that some servers send first.
	r.put("broken.pdf", "\r\n%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n")
	if got := r.Use(r.c, "read_file", args{"path": "broken.pdf"}); got.Outcome != chat.Errored {
		t.Errorf("a broken PDF gave %q", got.Text)
	}
}
