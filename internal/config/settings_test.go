package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"hearth/chat"
)

type price struct {
	Input  float64 `yaml:"input" min:"0"`
	Output float64 `yaml:"output"`
}

type general struct {
	Listen  string            `yaml:"listen" env:"HEARTH_LISTEN" doc:"Where to serve." restart:"true" template:"true"`
	Name    string            `yaml:"name"`
	Mode    string            `yaml:"mode" enum:"calm,busy"`
	Steps   int               `yaml:"steps" min:"1" env:"HEARTH_STEPS"`
	Quiet   bool              `yaml:"quiet"`
	Zone    Zone              `yaml:"zone"`
	Keys    []string          `yaml:"keys" env:"API_KEYS" secret:"true"`
	Aliases map[string]string `yaml:"aliases"`
	Prices  map[string]price  `yaml:"prices"`
}

type fetch struct {
	Allow   []string      `yaml:"allow" env:"HEARTH_FETCH_ALLOW" template:"true"`
	Timeout time.Duration `yaml:"timeout" template:"true"`
	Limit   Size          `yaml:"limit"`
	Base    URL           `yaml:"base"`
	Agent   string        `yaml:"agent"`
}

func (f *fetch) Validate() error {
	if f.Timeout > time.Hour {
		return Invalid("timeout", "use at most %s", "1h")
	}
	return nil
}

type fixture struct {
	*Settings
	general *Section[general]
	fetch   *Section[fetch]
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func save(home, name, text string) {
	must(0, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
}

func (f fixture) saved(name string) string {
	raw, _ := os.ReadFile(filepath.Join(f.home, name))
	return string(raw)
}

func openAt(home string, env ...string) fixture {
	s := must(Open(home, func(name string) string {
		for _, pair := range env {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}))
	return fixture{s,
		Declare(s, "", general{Listen: "127.0.0.1:7420", Steps: 20, Prices: map[string]price{"openai/gpt-4.1": {2, 8}}}),
		Declare(s, "fetch", fetch{Timeout: 30 * time.Second, Limit: 1 << 20}),
	}
}

func open(t testing.TB, text string, env ...string) fixture {
	home := t.TempDir()
	save(home, configFile, text)
	return openAt(home, env...)
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

const sample = `# Café
name: 007
quiet: yes
steps: 5
zone: Europe/Berlin
aliases:
  fast.v2: ollama/qwen:7b
prices:
  openai/gpt-4.1: {input: 1.5}
fetch:
  allow:
    - nas:80 # the NAS
    - ${HOST}:81
  limit: 50 MB
fetch.timeout: 90s
`

func TestReadsFilesAsSaved(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean": sample, "crlf": crlf, "bom": "\ufeff" + sample, "marked": "---\n" + sample + "...\n",
		"notepad": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, text, "HOST=pi", "HEARTH_STEPS=7")
			same(t, f.Problems(), nil)
			g := f.general.Get()
			same(t, []any{g.Name, g.Quiet, g.Steps, g.Zone.Location().String()}, []any{"007", true, 7, "Europe/Berlin"})
			same(t, g.Aliases, map[string]string{"fast.v2": "ollama/qwen:7b"})
			same(t, g.Prices, map[string]price{"openai/gpt-4.1": {1.5, 8}})
			same(t, *f.fetch.Get(), fetch{Allow: []string{"nas:80", "pi:81"}, Timeout: 90 * time.Second, Limit: 50e6})
			same(t, must(f.Get("fetch.allow")).Value, "nas:80, ${HOST}:81")
			same(t, must(f.Get("prices.openai/gpt-4.1.input")), Entry{Key: "prices.openai/gpt-4.1.input", Value: "1.5", Default: "2", Type: "number", Source: "file"})

			for _, change := range []map[string]string{{"listen": ":1", "name": "x"}, {"listen": "", "name": "007"}} {
				must(f.Set(change))
			}
			same(t, f.saved(configFile), text)
		})
	}
}

func TestHarmlessFiles(t *testing.T) {
	for text, allow := range map[string][]string{
		"": nil, "# only this\n": nil, "---\n": nil, "fetch:\n": nil, "fetch:\n  allow: ~": nil,
		"fetch.allow: a:1, b:2":                {"a:1", "b:2"},
		`{"fetch": {"allow": ["a:1"]}}`:        {"a:1"},
		"name: &n a:1\nfetch.allow: [*n]":      {"a:1"},
		"fetch:\n  <<: {allow: b}\n  allow: a": {"a"},
		"fetch.allow: $${A}":                   {"${A}"},
	} {
		if f := open(t, text); f.Problems() != nil || !cmp.Equal(f.fetch.Get().Allow, allow) {
			t.Errorf("%q gave %q, %v", text, f.fetch.Get().Allow, f.Problems())
		}
	}
}

func TestProblems(t *testing.T) {
	bomb := bytes.NewBufferString("a0: &a0 {x: 1, y: 1}\n")
	for i := range 40 {
		fmt.Fprintf(bomb, "a%d: &a%[1]d {x: *a%d, y: *a%[2]d}\n", i+1, i)
	}
	for _, c := range []struct {
		text, want string
		fatal      bool
	}{
		{"\nlistn: x", "line 2: listn: there is no such setting; did you mean listen?", false},
		{"timeout: 1s", "did you mean fetch.timeout?", false},
		{"HEARTH_LISTEN: x", "did you mean listen?", false},
		{"prices:\n  a.b:\n    inptu: 1", "did you mean prices.a.b.input?", false},
		{"keys: typed-in-secret", "line 1: keys: this secret does not belong here", false},
		{"steps: many", `line 1: steps: "many" cannot be used; give a whole number`, true},
		{"steps: 0", "at least 1", true},
		{"steps: [1]", "not a list", true},
		{"steps:\n  a: 1", "no settings indented", true},
		{"mode: wild", "one of calm, busy", true},
		{"zone: Mars/Base", "IANA", true},
		{"fetch: true", "group of settings", true},
		{"fetch.base: ftp://x", "http://", true},
		{"fetch.limit: 1 mile", "50MB", true},
		{"fetch.timeout: 30", "unit", true},
		{"name: a\nfetch:\n  timeout: 2h", "line 3: fetch.timeout: use at most 1h", true},
		{"name: ${NOPE}", "${NOPE} is not set", true},
		{"name: ${A:-b}", "${NAME}", true},
		{"name: a\nname: b", "line 2: name is already set on line 1", true},
		{"fetch.agent: a\nfetch:\n  agent: b", "line 3: fetch.agent is already set on line 1", true},
		{"fetch:\n\tagent: a", "line 2: a tab", true},
		{"fetch:\n  \tagent: a", "line 2: a tab", true},
		{"name: a\nlisten: \"open", "line 2", true},
		{"name:\u00a0a\nsteps: 1", "line 1: this line has a no-break", true},
		{"fetch:\n\u00a0\u00a0agent: a", "line 2: this line has a no-break", true},
		{"```yaml\nname: a\n```", "line 1: this is a Markdown fence", true},
		{"name:a", "space after the colon", true},
		{"name: a\n---\nsteps: 1", "line 3: a second", true},
		{"\nname: caf\xe9", "line 2: this is not UTF-8", true},
		{"name: " + strings.Repeat("[", 5000), "100 deep", true},
		{strings.Repeat("- ", 5000), "100 deep", true},
		{"a: &a {b: *a}", "100 deep", true},
		{bomb.String(), "aliases", true},
		{strings.Repeat("a: 1\n", 20_000), "10,000", true},
		{strings.Repeat("#", maxBytes+1), "1 MiB", true},
	} {
		f := open(t, c.text)
		if p := f.Problems(); len(p) != 1 || !strings.Contains(p[0].Error(), c.want) || p[0].Fatal != c.fatal {
			t.Errorf("%.50q: got %v, want %q, fatal %v", c.text, p, c.want, c.fatal)
		}
		same(t, []any{f.general.Get().Steps, f.fetch.Get().Timeout}, []any{20, 30 * time.Second})
	}
	same(t, open(t, "", "HEARTH_STEPS=x").Problems()[0].Where, "HEARTH_STEPS")
}

func TestSecrets(t *testing.T) {
	f := open(t, "keys: typed-in-secret # mine\nname: ${PIN}\n", "HA_TOKEN=from-the-environment")
	entries := must(f.Set(map[string]string{"keys": "first-secret,first-secret-too"}))
	must(0, f.SetSecret("PIN", "a ${pin}: #1"))
	same(t, f.Problems(), nil)
	same(t, f.saved(configFile), "# mine\nname: ${PIN}\n")
	same(t, entries[0].Value, mask)
	same(t, f.Secret("HA_TOKEN"), "from-the-environment")
	same(t, f.Redact("typed-in-secret first-secret-too first-secret from-the-environment a ${pin}: #1 ok"), strings.Repeat(mask+" ", 5)+"ok")
	if shown := fmt.Sprint(f.List(), f.Reference()); strings.Contains(shown, "first-") || strings.Contains(shown, "#1") {
		t.Errorf("a secret is shown in %s", shown)
	}

	path := filepath.Join(f.home, secretsFile)
	same(t, must(os.Stat(path)).Mode(), 0o600)
	must(0, os.Chmod(path, 0o644))
	again := openAt(f.home).general.Get()
	same(t, must(os.Stat(path)).Mode(), 0o600)
	same(t, again.Keys, []string{"first-secret", "first-secret-too"})
	same(t, again.Name, "a ${pin}: #1")

	if err := f.SetSecret("PIN", ""); !errors.Is(err, chat.ErrInvalid) {
		t.Errorf("removing a secret in use gave %v", err)
	}
	save(f.home, secretsFile, "KEY: |unquoted\n")
	if p := openAt(f.home, "PIN=1").Problems(); len(p) != 1 || strings.Contains(p[0].Error(), "unquoted") {
		t.Errorf("want one problem without the secret, got %v", p)
	}
	if p := open(t, "steps: ${KEY}", "KEY=short").Problems(); len(p) != 1 || strings.Contains(p[0].Error(), "short") {
		t.Errorf("want one problem without the variable's value, got %v", p)
	}
}

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, "steps: 3")
		var log bytes.Buffer
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { must(0, f.Watch(ctx, slog.New(slog.NewTextHandler(&log, nil)))) }()
		edit := func(text string) {
			save(f.home, configFile, text)
			time.Sleep(pollEvery)
			synctest.Wait()
		}
		untouched := f.fetch.Get()

		edit("steps: 44")
		same(t, f.general.Get().Steps, 44)
		edit("steps: none\nname: new")
		same(t, []any{f.general.Get().Steps, f.general.Get().Name, len(f.Problems())}, []any{44, "", 1})
		if !strings.Contains(log.String(), "line 1") {
			t.Errorf("log = %s", &log)
		}
		edit("steps: [")
		must(0, f.SetSecret("A", "b"))
		same(t, []any{f.general.Get().Steps, len(f.Problems())}, []any{44, 1})
		edit("steps: 555")
		same(t, []any{f.general.Get().Steps, len(f.Problems())}, []any{555, 0})
		if f.fetch.Get() != untouched {
			t.Error("an unchanged section got a new snapshot")
		}
	})
}

func TestTemplateAndReference(t *testing.T) {
	f := openAt(filepath.Join(t.TempDir(), "new"))
	must(0, f.WriteTemplate())
	uncommented := strings.NewReplacer("# listen:", "listen:", "# fetch.", "fetch.").Replace(f.saved(configFile))
	g := open(t, uncommented)
	must(0, g.WriteTemplate())
	same(t, g.saved(configFile), uncommented)
	same(t, g.Problems(), nil)
	same(t, must(g.Get("fetch.timeout")), Entry{Key: "fetch.timeout", Value: "30s", Default: "30s", Type: "duration", Source: "file"})
	for _, want := range []string{"| `listen` | `HEARTH_LISTEN` | string | `127.0.0.1:7420` | Where to serve.", "`prices.<name>.input`", "`1MiB`"} {
		if !strings.Contains(f.Reference(), want) {
			t.Errorf("Reference lacks %s", want)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	home := open(b, sample).home
	for b.Loop() {
		f := openAt(home, "HOST=pi")
		for i := range 28 {
			Declare(f.Settings, fmt.Sprint("part", i), fetch{})
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	f := open(b, "")
	for i := range 10 {
		f.hidden.add(fmt.Sprint("sk-0123456789abcdefghij", i))
	}
	text := strings.Repeat("A tool's result, as some pages say it. ", 2000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		f.Redact(text)
	}
}
