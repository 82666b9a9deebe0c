//go:build unix

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hearth/internal/provider/providertest"
)

func TestChat(t *testing.T) {
	r := newRig(t)
	r.will(say("Hello\x1b]0;owned\a \x1b[2Jyou."), say("Beside."), say("Read."), hang(),
		call("ask_user", object{"question": "Which tea?", "choices": []string{"Green", "Black"}}), say("Brewing."))
	p := r.terminal("chat").expect("openai/main").expect("> ", "hi\r").expect("Hello you.").expect("> ")
	r.equal(r.ok("ask", "beside"), "Beside.\n")

	long := strings.Repeat("word ", 2000)
	p.expect("", "see ", pasteStart+"one\rtwo\r"+long+pasteEnd).expect("[paste 1: 3 lines]", "\r").expect("Read.")
	r.has(r.asked(3), `see one\ntwo\n`+strings.TrimSpace(long))

	p.expect("> ", "half a line\x03").expect("Ctrl-D quits.").expect("> ", "slow\r")
	r.asked(4)
	p.expect("", "\x03").expect("Stopped.").expect("> ", "tea\r").expect("2. Black").expect("> ", "2\r").expect("Brewing.")
	r.has(r.asked(6), `Black"}]`)

	p.expect("> ", "/new\r").expect("Started a new").expect("> ", "/verbose on\r").expect("now shown")
	r.will(call("remember", object{"text": "The cat is called Biscuit"}), say("Noted."))
	p.expect("> ", "note it\r").expect("remember: ok").expect("Noted.").expect("> ", "\x04").exits(0)
	r.equal(len(r.ids("conversations")), 3)
	r.terminal("chat", "--continue").expect("note it").expect("Noted.").expect("> ", "\x04").exits(0)
}

func TestChatOutlivesARestart(t *testing.T) {
	r := newRig(t)
	p := r.terminal("chat").expect("> ", "one\r").expect("ok").expect("> ")
	server := r.serve() // an idle chat does not hold the folder
	r.will(hang(), say("Back."))
	p.expect("", "two\r")
	r.asked(2)
	server.stop(syscall.SIGKILL)
	r.serve()
	p.expect("Back.").expect("> ", "three\r").expect("ok").expect("> ", "\x04").exits(0)
	r.equal(strings.Count(r.ok("conversations", "show", r.ids("conversations")[0]), "two"), 1)
}

func TestChatCanCancelARetry(t *testing.T) {
	r := newRig(t)
	r.will(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Retry-After", "600")
		providertest.Answer(http.StatusTooManyRequests, `{"error":{"message":"slow down"}}`)(w, req)
	})
	p := r.terminal("chat").expect("> ", "one\r").expect("slow down").expect("is tried again at", "\x03").expect("Stopped.")
	p.expect("> ", "\x04").exits(0)
	r.has(r.ok("conversations", "export", "--format", "log", r.ids("conversations")[0]), `"status":"cancelled"`)
}

func TestChatReadsLinesFromAPipe(t *testing.T) {
	r := newRig(t)
	r.will(say("One."), say("Two."))
	r.equal(r.start(strings.NewReader("first\r\n\r\nsecond"), "chat").exits(0).out.String(), "One.\nTwo.\n")
	r.has(r.asked(2), "first", "One.", "second")
}

func TestAnApprovalIsAskedOnATerminal(t *testing.T) {
	r := newRig(t)
	r.pipeToTerminal(strings.NewReader("some notes"), "ask", r.willCompose()).expect("· web_fetch").expect(composed).expect("[y/N] ", "y\r").expect("Finished.").exits(0)
	r.fetchedComposed(1)

	// A yes that was typed before the question is no answer to it.
	r.terminal("ask", r.willCompose()).expect("", "y\r").expect("[y/N] ", "\r").expect("Finished.").exits(0)
	r.fetchedComposed(1)

	r.fails("ask", r.willCompose())
	r.terminal("chat", "--continue").expect("[y/N] ", "y\r").expect("Finished.").expect("> ", "\x04").exits(0)
	r.fetchedComposed(2)

	r.terminal("ask", r.willCompose()).expect("[y/N] ", "\x03").exits(130)
	r.equal(len(r.ids("approvals")), 0)
	r.fetchedComposed(2)
}

func TestFirstSetUp(t *testing.T) {
	r := newRig(t)
	r.env = r.env[:len(r.env)-3] // no model
	r.start(nil).expect("No model is set").stop(syscall.SIGTERM).exits(0)
	r.terminal().expect("Enter to skip: ", "\r").expect("Hearth is at").expect("No model is set", "\x03").exits(0)

	const key = "sk-typed-unseen-0123456789"
	r.will(providertest.Answer(http.StatusUnauthorized, `{"error":{"message":"bad key"}}`))
	p := r.terminal().expect("LM Studio")
	lines := strings.Split(p.out.String()[:p.read], "\n")
	number := strings.Fields(lines[len(lines)-1])[0]
	for _, outcome := range []string{"nothing was stored", "The model is lmstudio/main."} {
		p.expect("Enter to skip: ", number+"\r").expect("Address", r.url+"\r").expect("(unseen): ", key+"\r").expect("Model", "\r").expect(outcome)
	}
	p.stop(syscall.SIGTERM).exits(0)
	settings, err := os.ReadFile(filepath.Join(r.home, "config.yaml"))
	r.must(err)
	r.equal(strings.Contains(p.out.String()+string(settings), key), false)
	r.equal(r.ok("config", "get", "providers.lmstudio.api_key"), "[secret]\n")
	r.equal(r.ok("ask", "hello"), "ok\n")
}
