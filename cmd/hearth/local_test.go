//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestLocalAsksBeforeItDownloads(t *testing.T) {
	r := newRig(t)
	r.env = append(r.env[:len(r.env)-3], "HF_ENDPOINT="+r.url)
	r.ok("config", "set", "local.releases", r.url+"/releases")
	r.has(r.ok("local"), "llama-server: missing", "recommended")
	r.has(r.fails("local", "install"), "on Hugging Face", "official release", "--yes")
	p := r.terminal().expect("1. A model on this machine").expect("Enter to skip: ", "1\r").expect("[y/N] ", "\r").expect("Nothing was downloaded")
	requests, hits := r.seen()
	r.equal(len(requests)+len(hits), 0)
	p.expect("Enter to skip: ", "1\r").expect("[y/N] ", "y\r").expect("llama-server could not be set up").expect("Enter to skip: ", "\r")
	p.expect("Hearth is at").stop(syscall.SIGTERM).exits(0)
}

func TestLlamaServerEndsWithHearth(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			r := newRig(t)
			// The pipe is open for as long as the stand-in, or its child, lives.
			pipe := filepath.Join(t.TempDir(), "alive")
			r.must(syscall.Mkfifo(pipe, 0o600))
			program := r.write("llama-server", "#!/bin/sh\nexec 3>'"+pipe+"'\n/bin/sleep 60\n")
			r.must(os.Chmod(program, 0o700))
			r.ok("config", "set", "local.program", program)
			r.ok("config", "set", "local.model", r.write("own.gguf", "GGUF"))
			p := r.start(nil, "local", "install")
			alive, err := os.Open(pipe)
			r.must(err)
			defer alive.Close()
			p.stop(signal)
			began := time.Now()
			_, err = io.ReadAll(alive)
			r.must(err)
			r.equal(time.Since(began) < 30*time.Second, true)
		})
	}
}
