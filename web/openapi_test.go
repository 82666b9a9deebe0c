package web_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"hearth/internal/apptest"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPICopyIsCurrent(t *testing.T) {
	a := apptest.New(t)
	want, err := json.MarshalIndent(a.API.Document(), "", " ")
	a.Must(err)
	want = append(want, '\n')
	if *update {
		a.Must(os.WriteFile("openapi.json", want, 0o644))
	}
	got, err := os.ReadFile("openapi.json")
	a.Must(err)
	if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
		t.Error("web/openapi.json is stale. Run `go test ./web -update`, then `npm run generate` in web.")
	}
}
