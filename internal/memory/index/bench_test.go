package index

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"hearth/chat"
	"hearth/internal/memory/candidate"
)

// corpus draws terms by Zipf's law from 200,000 words. The offset stands for the
// stop words: the commonest term left is in about a fifth of the documents.
type corpus struct {
	rng   *rand.Rand
	zipf  *rand.Zipf
	words []string
}

func newCorpus() *corpus {
	c := &corpus{rng: rand.New(rand.NewPCG(1, 2)), words: make([]string, 200_000)}
	c.zipf = rand.NewZipf(c.rng, 1.07, 12, uint64(len(c.words)-1))
	for i := range c.words {
		c.words[i] = fmt.Sprint("w", i)
	}
	return c
}

func (c *corpus) terms(n int) []string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = c.words[c.zipf.Uint64()]
	}
	return terms
}

// docs returns n documents of 20 terms on average, a fifth of them a second person's.
func (c *corpus) docs(after int64, n int) []Doc {
	docs := make([]Doc, n)
	for i := range docs {
		docs[i] = note(after+int64(i)+1, c.terms(4+c.rng.IntN(33))...)
		if c.rng.IntN(5) == 0 {
			docs[i].Person = "bo"
		}
	}
	return docs
}

func (c *corpus) fill(b *testing.B, dir string, size int) {
	x := open(b, dir)
	for range size / 1000 {
		b.StopTimer()
		docs := c.docs(x.Last(), 1000)
		b.StartTimer()
		must(b, x.Add(docs...))
	}
	must(b, x.Close())
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

func BenchmarkIndex(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { benchmarkIndex(b, size) })
	}
}

func benchmarkIndex(b *testing.B, size int) {
	c, dir := newCorpus(), b.TempDir()
	c.fill(b, dir, size)
	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			c.fill(b, b.TempDir(), size)
		}
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			must(b, open(b, dir).Close())
		}
	})
	b.Run("open and verify", func(b *testing.B) {
		for b.Loop() {
			x := open(b, dir)
			x.Last()
			must(b, x.Close())
		}
	})
	before := liveHeap()
	x := open(b, dir)
	x.Last()
	idle := liveHeap() - before
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			x.Search(candidate.Filter{Scope: chat.Scope{Person: "ann"}}, words(c.terms(8)...), 100)
		}
		b.ReportMetric(idle, "idle-heap-B")
		b.ReportMetric(float64(totalSize(x.segments))/1e6, "disk-MB")
	})
	b.Run("remove", func(b *testing.B) {
		for b.Loop() {
			must(b, x.Remove(1+c.rng.Int64N(int64(size))))
		}
	})
	b.Run("add", func(b *testing.B) {
		for b.Loop() {
			must(b, x.Add(c.docs(x.Last(), 1)...))
		}
	})
}
