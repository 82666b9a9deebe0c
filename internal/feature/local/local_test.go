//go:build unix

package local_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hearth/chat"
	"hearth/internal/feature/local"
	"hearth/internal/router"
	"hearth/model"
)

// ask returns who answered a turn.
func (r *rig) ask() (pid int, address string) {
	r.t.Helper()
	_, err := fmt.Sscan(r.Say(r.Conversation(), "hello"), &pid, &address)
	r.Must(err)
	return pid, address
}

func (r *rig) closed(address string) {
	r.t.Helper()
	r.Eventually("the server has gone", func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

func TestFromNothingToAnAnswer(t *testing.T) {
	r := newRig(t)
	if s := r.status(); s.State != local.Absent || s.Program.Found || s.Memory == 0 {
		t.Errorf("at first: %+v", s)
	}
	r.has(r.Refusal(http.MethodPost, "/local", local.DownloadConsent{}).Error(), "llama-server is missing", "install")
	r.has(r.Refusal(http.MethodPost, "/local", local.DownloadConsent{Model: "other", Program: true}).Error(), "no local model named")
	r.Set("model", "local/qwen3.5-2b")
	r.Turn(r.Conversation(), "hello", chat.Failed)
	r.has(r.doctor(), "failure", "hearth local install qwen3.5-2b")
	if r.seen() != "" {
		t.Fatalf("with no yes, it asked for %s", r.seen())
	}

	s := r.install(local.Ready)
	_, address := r.ask()
	r.Restart()
	r.closed(address)
	main := r.Models.Model(t.Context(), router.Main)
	r.has(r.doctor(), " ok ")
	if main.Name != "local/"+s.Recommended || main.Window < 8192 || main.Price != "free" || r.status().Running {
		t.Errorf("after a restart the model is %+v, and the state %+v", main, r.status())
	}
	r.has(r.Say(r.Conversation(), "hello"), "--ctx-size "+strconv.Itoa(main.Window), "--jinja", "--no-webui", "--host 127.0.0.1")
}

func TestACancelledDownloadResumes(t *testing.T) {
	r := newRig(t, func(r *rig) { r.stallAt = 1000 })
	r.Set("local.model", "renamed/Own-GGUF/Own.gguf")
	for range 2 { // asking again changes nothing
		r.Do(http.MethodPost, "/local", local.DownloadConsent{Program: true}, nil)
	}
	r.Eventually("progress shows", func() bool {
		s := r.status()
		return s.Step == "model" && s.Done == 1000 && s.Total == int64(len(r.weights))
	})
	r.has(r.Refusal(http.MethodPost, "/local", local.DownloadConsent{Model: "qwen3.5-2b"}).Error(), "own is being downloaded")
	r.Do(http.MethodDelete, "/local", nil, nil)
	if s := r.status(); s.State != local.Absent || s.Error != "" {
		t.Errorf("after cancelling: %+v", s)
	}
	r.Restart()
	r.install(local.Ready)
	r.has(r.seen(), "/storage bytes=1000-")
}

func TestAFailedSetUpChoosesNoModel(t *testing.T) {
	wrong := strings.Repeat("0", 64)
	packed := func(entries ...entry) func(*rig) { return func(r *rig) { r.release = archive(entries...) } }
	for name, c := range map[string]struct {
		change  func(*rig)
		want    string
		program bool
	}{
		"release without a digest": {func(r *rig) { r.assetDigest = "none" }, "no SHA-256 is published", false},
		"changed release":          {func(r *rig) { r.assetDigest = wrong }, "not the expected file", false},
		"path out of the archive":  {packed(entry{name: "../llama-server", text: "x"}), "leads out", false},
		"link out of the archive":  {packed(entry{name: "up", link: ".."}, entry{name: "up/llama-server", text: "x"}), "leads out", false},
		"archive with no program":  {packed(entry{name: "LICENSE", text: "x"}), "holds no llama-server", false},
		"program lacks a library":  {func(r *rig) { r.release = release("echo libgomp.so.1 not found; exit 127;") }, "libgomp.so.1 not found", false},
		"model without a digest":   {func(r *rig) { r.weightsDigest = wrong[:40] }, "no size and SHA-256", true},
		"changed model":            {func(r *rig) { r.weightsDigest = wrong }, "not the expected file", true},
		"model that does not load": {func(r *rig) { r.weights = []byte("<html>") }, "invalid magic", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.change)
			s := r.install(local.Failed)
			r.has(s.Error, c.want)
			r.has(r.doctor(), c.want)
			if main := r.Models.Model(t.Context(), router.Main); main.Chosen == router.BySetting || s.Program.Found != c.program || s.Running {
				t.Errorf("the model is %+v, and the state %+v", main, s)
			}
		})
	}
}

func TestAModelOfOnesOwn(t *testing.T) {
	r := newRig(t)
	for _, bad := range []string{"model.gguf", "owner/repo", "a/../../b.gguf", "~/models/a.gguf", "a/b/c-00001-of-00002.gguf"} {
		r.has(r.Refusal(http.MethodPatch, "/settings", map[string]string{"local.model": bad}).Error(), "full path")
	}
	r.Set("local.model", "nobody/repo/file.gguf")
	r.has(r.install(local.Failed).Error, "404", "check the name")

	path := filepath.Join(t.TempDir(), "My Model.gguf")
	r.Set("local.model", path)
	r.has(r.Refusal(http.MethodPost, "/local", local.DownloadConsent{}).Error(), "no file "+path)
	r.Must(os.WriteFile(path, r.weights, 0o600))
	r.install(local.Ready)
	_, first := r.ask()
	r.Set("local.context", "9000")
	r.has(r.Say(r.Conversation(), "hello"), path, "--ctx-size 9000")
	r.closed(first)
}

func TestTheServerIsSupervised(t *testing.T) {
	r := newRig(t)
	s := r.install(local.Ready)
	pid, address := r.ask()
	if again, _ := r.ask(); again != pid {
		t.Errorf("process %d answered, and then %d", pid, again)
	}
	r.Must(syscall.Kill(pid, syscall.SIGKILL))
	r.closed(address)

	r.Set("local.idle", "1s")
	_, address = r.ask()
	r.Eventually("it is unloaded", func() bool { return !r.status().Running })
	r.closed(address)

	files, _ := filepath.Glob(filepath.Join(r.dir, "*/*/*.gguf"))
	r.Must(os.WriteFile(files[0], []byte("damaged"), 0o600))

	_, err := r.Models.Test(t.Context(), router.Trial{Model: "local/" + s.Model})
	if model.ClassOf(err) != model.Unavailable {
		t.Fatalf("a damaged model gave %v", err)
	}
	r.has(err.Error(), "invalid magic")
	r.has(r.doctor(), "failure", "invalid magic")
}
