package shell

import (
	"strings"
	"testing"
)

func TestOnlyLiteralCommandsCanBeGranted(t *testing.T) {
	for command, want := range map[string]string{
		`git   status`: "git status", `"git" 'sta'tus # why` + "\n": "git status", `echo a\ b ""`: "echo 'a b' ''", `echo '$x *'`: "echo '$x *'",
		"a; b": "", "a && b": "", "a | b": "", "a > f": "", "a &": "", "X=1 a": "", "a $X": "", `a "$(b)"`: "", "a `b`": "",
		"a *": "", "a ~": "", "a {b,c}": "", "a\nb": "", "(a)": "", "a <(b)": "", `a $'\n'`: "", "a '": "", "! a": "", "a\r#;b": "",
	} {
		if got, _ := plainCommand(command); got != want {
			t.Errorf("plainCommand(%q) = %q, want %q", command, got, want)
		}
	}
}

func TestAReplyIsFoundWhereverTheStreamIsCut(t *testing.T) {
	const stream = "a\x00ma\x00\x00mark[1]\nb"
	for cut := range len(stream) {
		k := &kernel{mark: []byte("\x00mark"), out: &output{}, replies: make(chan []byte, 1)}
		_, _ = k.Write([]byte(stream[:cut]))
		_, _ = k.Write([]byte(stream[cut:]))
		if len(k.replies) != 1 || string(<-k.replies) != "[1]" || k.out.text(0) != "a?ma?b" {
			t.Errorf("cut at %d, it printed %q", cut, k.out.text(0))
		}
	}
}

func TestLiveOutputIsBounded(t *testing.T) {
	var shown strings.Builder
	out := &output{show: func(text string) { shown.WriteString(text) }}
	for range 100 {
		_, _ = out.Write([]byte(strings.Repeat("x", 50_000)))
		out.flush()
	}
	if shown.Len() < liveTotal || shown.Len() > liveTotal+2*livePiece {
		t.Errorf("showed %d bytes", shown.Len())
	}
}
