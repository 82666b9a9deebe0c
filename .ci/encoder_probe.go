//go:build unix

// The encoder as encoder_compare.py drives it: one request in JSON on standard
// input, and its answer on standard output.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"os"
	"syscall"
	"time"

	"hearth/internal/config"
	"hearth/internal/download"
	"hearth/internal/memory/encoder"
)

type request struct {
	Model    string
	Tokenize []string
	Embed    []string
	Score    []struct {
		Query    string
		Passages []string
		Limit    int
	}
}

// answer has a result for each item of the request, and the seconds that each
// embedding or scoring took.
type answer struct {
	Tokens    [][]int32
	Vectors   [][]float32
	Scores    [][]float32
	CPU, Wall []float64
}

func main() {
	var req request
	check(json.NewDecoder(os.Stdin).Decode(&req))
	e := open(req.Model)
	var a answer
	for _, text := range req.Tokenize {
		a.Tokens = append(a.Tokens, e.Tokens(text))
	}
	for _, text := range req.Embed {
		a.timed(func() {
			vectors, err := e.Embed(context.Background(), text)
			check(err)
			a.Vectors = append(a.Vectors, vectors...)
		})
	}
	for _, s := range req.Score {
		a.timed(func() {
			scores, err := e.ScoreWithin(context.Background(), cmp.Or(s.Limit, e.Model().MaxTokens), s.Query, s.Passages...)
			check(err)
			a.Scores = append(a.Scores, scores)
		})
	}
	check(json.NewEncoder(os.Stdout).Encode(a))
}

func open(name string) *encoder.Encoder {
	home, err := os.MkdirTemp("", "hearth")
	check(err)
	defer os.RemoveAll(home)
	settings, err := config.Open(home, os.Getenv)
	check(err)
	for _, m := range []encoder.Model{encoder.English(), encoder.Multilingual(), encoder.Reranker()} {
		if m.Name == name {
			dir, err := encoder.Fetch(context.Background(), m, download.NewHub(settings), nil)
			check(err)
			e, err := encoder.Open(m, dir)
			check(err)
			return e
		}
	}
	panic("no model named " + name)
}

func (a *answer) timed(work func()) {
	cpu, start := cpuTime(), time.Now()
	work()
	a.CPU, a.Wall = append(a.CPU, (cpuTime()-cpu).Seconds()), append(a.Wall, time.Since(start).Seconds())
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
