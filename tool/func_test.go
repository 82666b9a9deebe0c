package tool_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/tool"
)

type lampArgs struct {
	Name  string   `json:"name" jsonschema:"Which lamp."`
	Level int      `json:"level,omitempty" also:"brightness,pct"`
	Rooms []string `json:"rooms,omitempty"`
}

func lamp() *tool.Func[lampArgs] {
	return tool.New("lamp", "Sets a lamp.", func(_ context.Context, a lampArgs) (string, error) {
		return fmt.Sprint(a), nil
	})
}

func TestSchemaComesFromTheStruct(t *testing.T) {
	const want = `{"type":"object","properties":{"name":{"type":"string","description":"Which lamp."},` +
		`"level":{"type":"integer"},"rooms":{"type":"array","items":{"type":"string"}}},"required":["name"],"additionalProperties":false}`
	if got := string(lamp().Spec().Schema); got != want {
		t.Errorf("schema = %s, want %s", got, want)
	}
}

func TestSlipsAreForgiven(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"name":["Desk"]}`:                        "{Desk 0 []}",
		`{"name":"Desk","level":"","rooms":null}`:  "{Desk 0 []}",
		`{"name":"Desk","level":0,"rooms":""}`:     "{Desk 0 []}",
		`{"name":"a","level":1234567890123456789}`: "{a 1234567890123456789 []}",
		`{"name":"Desk","pct":"40"}`:               "{Desk 40 []}",
		`{"name":7}`:                               "{7 0 []}",
		`{"name":"42","level":"40"}`:               "{42 40 []}",
		`{"name":"Desk","rooms":"101"}`:            "{Desk 0 [101]}",
		`{"name":"Desk","rooms":"[\"a\",\"b\"]"}`:  "{Desk 0 [a b]}",
		`"{\"name\":\"Desk\"}"`:                    "{Desk 0 []}",
	} {
		action, err := lamp().Prepare(tool.Caller{}, arguments)
		if err != nil {
			t.Errorf("Prepare(%s): %v", arguments, err)
			continue
		}
		if got, _ := action.Run(t.Context()); got.Text != want {
			t.Errorf("%s gave %s, want %s", arguments, got.Text, want)
		}
	}
}

func TestBadArgumentsSayWhatToMend(t *testing.T) {
	for arguments, want := range map[string]string{
		``:                          `missing properties: ["name"]`,
		`{"name":`:                  "not valid JSON",
		`{"name":{"a":1}}`:          "/properties/name",
		`{"name":["a","b"]}`:        "/properties/name",
		`{"name":"a","level":"hi"}`: "/properties/level",
		`{"name":"a","colour":1}`:   "colour",
	} {
		_, err := lamp().Prepare(tool.Caller{}, arguments)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "Which lamp.") {
			t.Errorf("Prepare(%s) = %v, want %q and the schema", arguments, err, want)
		}
	}
}

func TestDefaultsAreCautious(t *testing.T) {
	action, err := lamp().Prepare(tool.Caller{}, `{"name":"Desk"}`)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := action.Run(t.Context())
	if action.Effect != chat.Outward || action.Repeatable || !result.Origin.IsOutside() {
		t.Errorf("got %+v and %+v, want an outward call that is not repeated, with outside text", action, result)
	}
}
