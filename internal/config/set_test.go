package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hearth/chat"
)

func TestSetEditsInPlace(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"", "fetch.agent", "a: b #c", "fetch:\n  agent: \"a: b #c\"\n"},
		{"steps: many   # why\n\nname:   x\n", "steps", "4", "steps: 4   # why\n\nname:   x\n"},
		{"steps:\n  a: 1\nname: x\n", "steps", "4", "steps: 4\nname: x\n"},
		{"name: 'a # b' # c\n", "name", "d", "name: d # c\n"},
		{"name: |\n  a\n  # b\n\n# c\nsteps: 1\n", "name", "d", "name: d\n\n# c\nsteps: 1\n"},
		{"fetch:\n    limit: 1\n\n# next\nname: x", "fetch.agent", "y", "fetch:\n    limit: 1\n    agent: y\n\n# next\nname: x"},
		{"fetch:\n  allow:\n  - a # first\n  - b\nname: x\n", "fetch.allow", "c:1, d:2", "fetch:\n  allow: [c:1, d:2]\n  # first\nname: x\n"},
		{"fetch: {limit: 1} # c\n", "fetch.agent", "y", "fetch: # c\n  limit: 1\n  agent: y\n"},
		{"fetch: ~\n", "fetch.agent", "y", "fetch:\n  agent: y\n"},
		{"{}\n", "name", "y", "name: y\n"},
		{"{\n \"fetch\": {\"limit\": 1}\n}\n", "name", "y", "fetch: {limit: 1}\nname: y\n"},
		{"fetch.agent: x\n", "fetch.agent", "y", "fetch.agent: y\n"},
		{"aliases:\n  a: x\n", "aliases.a.b", "y", "aliases:\n  a: x\n  a.b: y\n"},
		{"", "prices.o/q:7b.1.input", "3", "prices:\n  o/q:7b.1:\n    input: 3\n"},
		{"listn: x\nsteps: bad\n", "listn", "", "steps: bad\n"},
	} {
		f := open(t, c.before)
		if _, err := f.Set(map[string]string{c.key: c.value}); err != nil || f.saved(configFile) != c.after {
			t.Errorf("%s in %q: got %q, %v; want %q", c.key, c.before, f.saved(configFile), err, c.after)
		}
	}
}

func TestSetRefusesWhole(t *testing.T) {
	for _, c := range []struct{ text, key, value string }{
		{"", "steps", "0"}, {"steps: 0", "steps", "0"}, {"", "nope", "1"}, {"", "fetch.timeout", "2h"},
		{"", "keys", mask}, {"", "name", "\xff"}, {"name: [", "name", "x"},
		{"name: &a x\nfetch.agent: *a\n", "name", "y"},
	} {
		f := open(t, c.text, "HEARTH_STEPS=3")
		before := f.general.Get()
		_, err := f.Set(map[string]string{"aliases.a": "b", "keys": "new-secret", c.key: c.value})
		if !errors.Is(err, chat.ErrInvalid) || f.saved(configFile) != c.text || f.saved(secretsFile) != "" || f.general.Get() != before {
			t.Errorf("%+v: got %v and %q", c, err, f.saved(configFile))
		}
	}
}

func TestSetUnderTheEnvironment(t *testing.T) {
	f := open(t, "", "HEARTH_LISTEN=:1")
	e := must(f.Set(map[string]string{"listen": ":2"}))[0]
	same(t, []any{e.Value, e.Source, e.Restart, openAt(f.home).general.Get().Listen}, []any{":1", "env", true, ":2"})
}

func TestWritersShareALinkedFile(t *testing.T) {
	home, elsewhere := t.TempDir(), open(t, "")
	must(0, os.Symlink(filepath.Join(elsewhere.home, configFile), filepath.Join(home, configFile)))
	var writers sync.WaitGroup
	for i := range 8 {
		f := openAt(home)
		writers.Go(func() { must(f.Set(map[string]string{fmt.Sprint("aliases.a", i): "x"})) })
	}
	writers.Wait()
	same(t, len(openAt(elsewhere.home).general.Get().Aliases), 8)
}

func TestSetChangesOnlyItsKeyAndKeepsAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := append(strings.Split(`a é 😀 : # - ? , [ ] { } & * ! | > ' " % @ \ $ ${ ${A} ~ . / null no 007 0x1F 1e3 1_0 .inf --- ... <<`, " "),
		" ", ": ", " #", "\n", "\r\n", "\t", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\U000e0001")
	text := func() (s string) {
		for range 1 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 60 {
		f := open(t, sample, "HOST=pi")
		keys := []string{"name", "listen", "fetch.agent", "aliases.fast.v2", "aliases." + text(), "aliases." + text()}
		for range 8 {
			key, value := keys[random.IntN(len(keys))], text()
			if random.IntN(5) == 0 {
				value = ""
			}
			others := func(f fixture) []Entry {
				return slices.DeleteFunc(f.List(), func(e Entry) bool { return e.Key == key })
			}
			want, before := others(f), f.saved(configFile)
			if _, err := f.Set(map[string]string{key: value}); err != nil {
				t.Fatalf("Set(%q, %q) in\n%s: %v", key, value, before, err)
			}
			again, after := openAt(f.home, "HOST=pi"), strings.Split(f.saved(configFile), "\n")
			same(t, others(again), want)
			if got := must(again.Get(key)); value != "" && got.Value != value || value == "" && got.Source != "default" {
				t.Fatalf("Set(%q, %q) read back as %+v", key, value, got)
			}
			changed := 0
			for line := range strings.SplitSeq(before, "\n") {
				if i := slices.Index(after, line); i >= 0 {
					after = after[i+1:]
				} else {
					changed++
				}
			}
			if changed > 1 {
				t.Fatalf("Set(%q, %q) turned\n%s\ninto\n%s", key, value, before, f.saved(configFile))
			}
		}
	}
}
