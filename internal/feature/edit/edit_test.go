package edit_test

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/edit"
)

type args = map[string]any

type rig struct {
	*apptest.App
	t      *testing.T
	c, dir string
}

func newRig(t *testing.T) *rig {
	r := &rig{App: apptest.New(t), t: t}
	r.c = r.Conversation()
	folder, err := r.Work.Open(r.c)
	r.Must(err)
	r.dir = folder.Path
	return r
}

func (r *rig) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.dir, name)
}

func (r *rig) put(name, content string) {
	r.Must(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.Must(os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r *rig) holds(name, want string) {
	r.t.Helper()
	data, err := os.ReadFile(r.path(name))
	if err != nil {
		data = []byte("(none)")
	}
	if string(data) != want {
		r.t.Errorf("%s holds %q, want %q", name, data, want)
	}
}

func (r *rig) says(want, tool string, a args) chat.CallResult {
	r.t.Helper()
	result := r.Use(r.c, tool, a)
	if !strings.Contains(result.Text, want) {
		r.t.Errorf("%s %.200v gave %.300q, want %q", tool, a, result.Text, want)
	}
	return result
}

func TestFilesAreWrittenReadAndFound(t *testing.T) {
	r := newRig(t)
	r.says("Done", "write_file", args{"file_path": "src/a.txt", "contents": "one\ntwo\nthree\n"})
	r.says("Done", "write_file", args{"filename": r.path("empty"), "text": ""})
	r.holds("empty", "")
	if got := r.says("two\n[There is more: read on with offset 3.]", "read_file", args{"path": "src/a.txt", "offset": 2, "limit": 1}); got.Origin != chat.Own {
		t.Error("an unmarked folder is outside")
	}
	r.put("node_modules/b.txt", "two")
	if got := r.Use(r.c, "glob", args{"pattern": "*.txt"}).Text; got != filepath.Join("src", "a.txt") {
		t.Errorf("glob gave %q", got)
	}
	r.says("a.txt:2: two", "grep", args{"pattern": "^TW.$", "ignore_case": true})
	r.says("a.txt:3: three", "grep", args{"pattern": "three", "path": "src/a.txt"})
	var picture bytes.Buffer
	r.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	r.put("p.dat", picture.String())
	if len(r.says("attached", "read_file", args{"path": "p.dat"}).Images) != 1 {
		t.Error("no image")
	}
	r.Must(r.Work.Of(r.c).Mark())
	if r.says("one", "read_file", args{"path": "src/a.txt"}).Origin != chat.Outside {
		t.Error("a marked folder is not outside")
	}
}

func TestEditsKeepAFilesForm(t *testing.T) {
	r := newRig(t)
	wide := func(s string) string { return "\xFF\xFE" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	for before, after := range map[string]string{
		"a\nb\nc": "a\nX\nY\nc", "\uFEFFa\r\nb\r\nc\r\n": "\uFEFFa\r\nX\r\nY\r\nc\r\n", "a\rb\rc\r": "a\rX\rY\rc\r",
		wide("a\r\nb\r\n"): wide("a\r\nX\r\nY\r\n"), "a\nb\ncaf\xe9\r\n": "a\nX\nY\ncaf\xe9\r\n",
	} {
		for tool, a := range map[string]args{
			"edit_file":   {"path": "f", "old_string": "a\nb", "newText": "a\nX\nY"},
			"apply_patch": {"patch": "--- a/f\n+++ b/f\n@@ -1,2 +1,3 @@\n a\n-b\n+X\n+Y\n"},
		} {
			r.put("f", before)
			r.says("Done", tool, a)
			r.holds("f", after)
			r.says("a\nX\nY\n", "read_file", args{"path": "f"})
		}
	}
	r.put("f", "x x")
	r.says("2 times", "edit_file", args{"path": "f", "old": "x", "new": ""})
	r.says("Done", "edit_file", args{"path": "f", "old": "x", "new": "", "replace_all": true})
	r.holds("f", " ")
}

func TestPatches(t *testing.T) {
	r := newRig(t)
	const before = "def a():\n  pass\n\ndef b():\n  pass\n"
	for patch, want := range map[string][2]string{
		"--- a/f\n+++ b/f\n@@ -40,1 +40,1 @@\n def b():\n-  pass\n+  one\n+  two\n":                                     {"def a():\n  pass\n\ndef b():\n  one\n  two\n", "(none)"},
		"--- f\n+++ f\n@@ -5 +5 @@\n-  pass\n+  end\n\\ No newline at end of file\n":                                    {"def a():\n  pass\n\ndef b():\n  end", "(none)"},
		"--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+new\n":                                                                 {before, "new\n"},
		"diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g\n":                                       {"(none)", before},
		"*** Begin Patch\n*** Update File: f\n*** Move to: g\n@@ def b():\n-  pass\n+  one\n*** End Patch":              {"(none)", "def a():\n  pass\n\ndef b():\n  one\n"},
		"*** Begin Patch\n*** Add File: g\n+new\n*** Delete File: f\n*** End Patch\n":                                   {"(none)", "new\n"},
		"*** Begin Patch\n*** Add File: g\n+new\n*** Update File: f\n@@\n-absent\n+x\n*** End Patch\n":                  {before, "(none)"},
		"*** Begin Patch\n*** Update File: f\n@@\n-  pass\n+ambiguous\n*** End Patch\n":                                 {before, "(none)"},
		"*** Begin Patch\n*** Add File: g\n+cut short\n":                                                                {before, "(none)"},
		"*** Begin Patch\n*** Delete File: f\n*** Add File: g/h\n+new\n*** Add File: g\n+now a folder\n*** End Patch\n": {before, "(none)"},
	} {
		r.put("f", before)
		r.Must(os.RemoveAll(r.path("g")))
		t.Log(patch, r.Use(r.c, "apply_patch", args{"input": patch}).Text)
		r.holds("f", want[0])
		r.holds("g", want[1])
	}
}

func TestBadPathsAndFiles(t *testing.T) {
	r := newRig(t)
	other := filepath.Join(t.TempDir(), "diary")
	r.put(other, "private")
	if err := exec.Command("mkfifo", r.path("pipe")).Run(); err != nil {
		t.Skip("there are no named pipes here")
	}
	up, _ := filepath.Rel(r.dir, other)
	r.Must(os.Symlink(other, r.path("link")))
	r.Must(os.Symlink(filepath.Dir(up), r.path("way")))
	for path, want := range map[string]string{other: "outside the work", up: "outside the work", "link": "link", "way/diary": "link", "pipe": "pipe", ".": "folder"} {
		r.says(want, "read_file", args{"path": path})
		r.says(want, "write_file", args{"path": path, "content": "x"})
	}
	r.holds(other, "private")
	r.says("Nothing matches", "grep", args{"pattern": "private"})
	r.put("huge", strings.Repeat("long ", 3e6))
	r.says("edit.limit", "edit_file", args{"path": "huge", "old": "a", "new": "b"})
	if got := r.says("is cut here", "read_file", args{"path": "huge"}); len(got.Text) > 300_000 {
		t.Errorf("read %d bytes", len(got.Text))
	}
	work := "/conversations/" + r.c + "/work"
	for _, path := range []string{"link", "pipe", up} {
		_ = r.Refusal("GET", work+"/file?path="+path, nil)
		_ = r.Refusal("GET", work+"?path="+path, nil)
	}
	if got := apptest.List[edit.WorkEntry](r.App, work); len(got) != 4 || got[0].Kind != "file" || got[1].Kind != "other" {
		t.Errorf("listed %v", got)
	}
	r.put("p.html", "<script></script>")
	req, _ := http.NewRequest(http.MethodGet, r.Client.URL+"/api"+work+"/file?path=p.html", nil)
	req.Header.Set("Authorization", "Bearer "+apptest.Token)
	resp, err := http.DefaultClient.Do(req)
	r.Must(err)
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); string(body) != "<script></script>" || resp.Header.Get("Content-Disposition") != "attachment; filename=p.html" {
		t.Errorf("downloaded %q with %v", body, resp.Header)
	}
	export, err := r.Client.Open(t.Context(), "GET", "/api/export", nil)
	r.Must(err)
	defer export.Close()
	if data, _ := io.ReadAll(export); !bytes.Contains(data, []byte("/p.html")) || bytes.Contains(data, []byte("diary")) {
		t.Error("the export lacks the work folder, or followed a link")
	}
}

func TestAGrantedFolder(t *testing.T) {
	r := newRig(t)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	note, fresh := filepath.Join(dir, "note"), filepath.Join(dir, "fresh")
	r.put(note, "old")
	for _, path := range []string{r.Home, filepath.Dir(r.Home), r.dir, note, "."} {
		_ = r.Refusal("POST", "/folders", edit.FolderGrant{Path: path})
	}
	r.Do("POST", "/folders", edit.FolderGrant{Path: dir, Own: true}, nil)
	r.says("reading only", "write_file", args{"path": note, "content": "x"})
	r.Do("POST", "/folders", edit.FolderGrant{Path: dir, Own: true, Writable: true}, nil)
	r.says("old", "read_file", args{"path": note})
	r.says("undo_edit", "edit_file", args{"path": note, "old": "old", "new": "new"})
	r.says("undo_edit", "write_file", args{"path": fresh, "content": "x"})
	r.Restart()
	r.says("Undone", "undo_edit", args{})
	r.holds(fresh, "(none)")
	undo := "/edits/" + apptest.List[edit.FolderEdit](r.App, "/edits")[0].ID + "/undo"
	r.put(note, "by hand")
	if r.Refusal("POST", undo, nil).Status != http.StatusConflict {
		t.Error("undo did not see the change")
	}
	r.put(note, "new")
	r.Do("POST", undo, nil, nil)
	r.holds(note, "old")

	var folder edit.Folder
	r.Do("POST", "/folders", edit.FolderGrant{Path: dir, Writable: true}, &folder)
	r.says("old", "read_file", args{"path": note})
	_, approval := r.Try(r.c, "write_file", args{"path": note, "content": "planted"})
	r.holds(note, "old")
	r.Allow(r.c, approval, false)
	r.holds(note, "planted")
	r.Do("DELETE", "/folders/"+folder.ID, nil, nil)
	r.says("outside the work", "read_file", args{"path": note})
	r.Do("DELETE", "/conversations/"+r.c, nil, nil)
	if edits := apptest.List[edit.FolderEdit](r.App, "/edits"); len(edits) > 0 {
		t.Errorf("%v outlived the conversation", edits)
	}
}
