package encoder

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
)

type testHub struct{ dir, address string }

func (h testHub) Dir() (string, error)         { return h.dir, nil }
func (h testHub) URL(repo, file string) string { return h.address + "/" + repo + "/" + file }

// probe returns a vector from a fresh load of the model.
func probe(t *testing.T, m Model, dir string) [][]float32 {
	t.Helper()
	e := open(t, m, dir)
	defer e.Close()
	return must(e.Embed(t.Context(), "some words"))
}

func damages() map[string]func([]byte) []byte {
	return map[string]func([]byte) []byte{
		"empty":   func([]byte) []byte { return nil },
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"longer":  func(b []byte) []byte { return append(b, 0) },
		"flipped": func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
	}
}

func damage(t *testing.T, path string, change func([]byte) []byte) {
	ok(t, os.WriteFile(path, change(must(os.ReadFile(path))), 0o644))
}

func TestFetchThenWorkOffline(t *testing.T) {
	m := newTiny(t, false)
	server := httptest.NewServer(http.FileServer(http.Dir(m.dir)))
	defer server.Close()
	hub := testHub{t.TempDir(), server.URL}
	if _, err := Open(m.Model, hub.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before the fetch: %v, want ErrNotExist", err)
	}
	var done, total int64
	dir := must(Fetch(t.Context(), m.Model, hub, func(d, all int64) { done, total = d, all }))
	if done != total || total != m.weights.size+m.tokenizer.size {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	server.Close()
	want := probe(t, m.Model, must(Fetch(t.Context(), m.Model, hub, nil)))

	ok(t, os.Remove(m.path(dir, weightsFile)))
	if got := probe(t, m.Model, must(Fetch(t.Context(), m.Model, hub, nil))); !reflect.DeepEqual(got, want) {
		t.Error("the packed file alone gives another vector")
	}
	damage(t, m.packedPath(dir), damages()["cut"])
	if _, err := Open(m.Model, dir); !errors.Is(err, fs.ErrNotExist) || m.Present(dir) {
		t.Errorf("with a damaged packed file and no source: %v, want it to need fetching", err)
	}
}

func TestDamagedSourceIsRefused(t *testing.T) {
	for name, change := range damages() {
		for _, file := range []string{tokenizerFile, weightsFile} {
			m := newTiny(t, false)
			damage(t, m.path(m.dir, file), change)
			if _, err := Open(m.Model, m.dir); err == nil || !strings.Contains(err.Error(), m.path(m.dir, file)+" is damaged") {
				t.Errorf("%s %s: error %v, want it named", name, file, err)
			}
		}
	}
}

func TestMissingTensorIsNamed(t *testing.T) {
	m := newTiny(t, false)
	m.layers++
	if _, err := Open(m.Model, m.dir); err == nil || !strings.Contains(err.Error(), "no tensor encoder.layer.2") {
		t.Errorf("error %v", err)
	}
}

func TestDamagedPackedFileIsMadeAgain(t *testing.T) {
	m := newTiny(t, false)
	want, packed := probe(t, m.Model, m.dir), must(os.ReadFile(m.packedPath(m.dir)))
	for name, change := range damages() {
		damage(t, m.packedPath(m.dir), change)
		if !reflect.DeepEqual(probe(t, m.Model, m.dir), want) || !reflect.DeepEqual(must(os.ReadFile(m.packedPath(m.dir))), packed) {
			t.Errorf("%s: not mended", name)
		}
	}
}

func TestFolderThatCannotBeWritten(t *testing.T) {
	m, writable := newTiny(t, false), newTiny(t, false)
	ok(t, os.Mkdir(m.packedPath(m.dir)+".part", 0o755)) // stops root too, as permissions would not
	if !reflect.DeepEqual(probe(t, m.Model, m.dir), probe(t, writable.Model, writable.dir)) {
		t.Error("the copy in memory gives another vector")
	}
}

func TestFirstLoadsAtOnce(t *testing.T) {
	m := newTiny(t, false)
	vectors := make([][][]float32, 4)
	var loads sync.WaitGroup
	for i := range vectors {
		loads.Go(func() { vectors[i] = probe(t, m.Model, m.dir) })
	}
	loads.Wait()
	for _, got := range vectors {
		if !reflect.DeepEqual(got, probe(t, m.Model, m.dir)) {
			t.Error("a load gave another vector")
		}
	}
}
