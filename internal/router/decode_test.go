package router

import (
	"strings"
	"testing"
)

func TestDecodeJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"title":"a"}`:                                         "a",
		"```json\n{\"title\": \"a\"}\n```":                      "a",
		`Sure [1]! Here {it} is :-[ so {"title": "a"} Bye`:      "a",
		`{"tags": [1, 2, ], "title": "a,] \" ,}", }`:            `a,] " ,}`,
		"Like {\"title\": \"x\"}:\n```\n{\"title\":\"a\"}\n```": "a",
		"{\"title\":\"a\"}\n```":                                "a",
		`{"parts": [{"title": "inner"}], "title": "cut o`:       "kept",
		`{"title": "half", "tags": "wrong"}`:                    "kept",
		`I cannot.`:                                             "kept",
		``:                                                      "kept",
		strings.Repeat("{ x", 100_000):                          "kept",
	} {
		v := struct {
			Title string
			Tags  []int
		}{Title: "kept"}
		if err := DecodeJSON(text, &v); v.Title != want || (err != nil) != (want == "kept") {
			t.Errorf("DecodeJSON(%.60q) gave %q and %v, want %q", text, v.Title, err, want)
		}
	}
}
