package index

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"hearth/chat"
)

// world is an index beside the database that it is derived from.
type world struct {
	*testing.T
	rng  *rand.Rand
	x    *Index
	dir  string
	db   []Doc
	next int64
}

func TestAgreesWithANaiveModel(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{T: t, rng: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir()}
			w.x = openSmall(t, w.dir)
			steps := []func(){w.add, w.add, w.add, w.add, w.add, w.add, w.remove, w.remove, w.reopen, w.crash, w.damage}
			for range 150 {
				steps[w.rng.IntN(len(steps))]()
				w.check()
			}
		})
	}
}

func (w *world) words(limit int) []string {
	words := make([]string, w.rng.IntN(limit))
	for i := range words {
		words[i] = fmt.Sprint("w", w.rng.IntN(1+w.rng.IntN(60)))
	}
	return words
}

func (w *world) person() string { return []string{"", "ann", "bo"}[w.rng.IntN(3)] }

func (w *world) add() {
	from := len(w.db)
	for range w.rng.IntN(1 + w.rng.IntN(30)) {
		w.next += 1 + w.rng.Int64N(3)
		w.db = append(w.db, Doc{w.next, w.person(), w.rng.IntN(4) == 0, w.words(10)})
	}
	must(w, w.x.Add(w.db[from:]...))
}

// remove takes scattered ids, or a stretch that can empty whole segments.
func (w *world) remove() {
	ids, start, stretch := make([]int64, w.rng.IntN(60)), w.rng.Int64N(w.next+1), w.rng.IntN(2) == 0
	for i := range ids {
		if ids[i] = w.rng.Int64N(w.next + 5); stretch {
			ids[i] = start + int64(i)
		}
	}
	w.db = slices.DeleteFunc(w.db, func(d Doc) bool { return slices.Contains(ids, d.ID) })
	must(w, w.x.Remove(ids...))
}

func (w *world) reopen() {
	last := w.x.Last()
	must(w, w.x.Close())
	if w.x = openSmall(w, w.dir); w.x.Last() != last {
		w.Fatalf("Last() = %d after a clean close, want %d", w.x.Last(), last)
	}
}

// crash loses the tail.
func (w *world) crash() {
	must(w, w.x.replace(0, len(w.x.segments)))
	w.catchUp()
}

func (w *world) damage() {
	last := w.x.Last()
	must(w, w.x.Close())
	if paths := files(w, w.dir); len(paths) > 0 {
		path := paths[w.rng.IntN(len(paths))]
		data := read(w, path)
		switch w.rng.IntN(4) {
		case 0:
			must(w, os.Remove(path))
		case 1:
			must(w, os.Truncate(path, w.rng.Int64N(int64(len(data)))))
		case 2:
			must(w, os.WriteFile(path, make([]byte, len(data)), 0o600))
		case 3:
			data[w.rng.IntN(len(data))] ^= 1 << w.rng.IntN(8)
			must(w, os.WriteFile(path, data, 0o600))
		}
	}
	if kept := w.catchUp(); last > 0 && kept >= last {
		w.Fatalf("Last() = %d after damage, want below %d", kept, last)
	}
}

func (w *world) catchUp() (kept int64) {
	w.x = openSmall(w, w.dir)
	kept = w.x.Last()
	must(w, w.x.Add(slices.DeleteFunc(slices.Clone(w.db), func(d Doc) bool { return d.ID <= kept })...))
	return kept
}

func (w *world) check() {
	scope, terms := chat.Scope{Person: w.person(), All: w.rng.IntN(4) == 0}, w.words(6)
	want, got := naiveSearch(w.db, scope, terms), w.x.Search(scope, terms, math.MaxInt)
	if got.Docs != want.Docs || got.MeanLength != want.MeanLength ||
		!maps.Equal(got.Frequency, want.Frequency) || len(got.Hits) != len(want.Hits) {
		w.Fatalf("Search(%v, %q) = %v, want %v", scope, terms, got, want)
	}
	if !slices.IsSortedFunc(got.Hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID))
	}) {
		w.Fatalf("hits out of order: %v", got.Hits)
	}
	n := w.rng.IntN(12)
	if top := w.x.Search(scope, terms, n).Hits; !slices.Equal(top, got.Hits[:min(n, len(got.Hits))]) {
		w.Fatalf("best %d = %v, of %v", n, top, got.Hits)
	}
	slices.SortFunc(got.Hits, func(a, b Hit) int { return cmp.Compare(a.ID, b.ID) })
	for i, h := range got.Hits {
		if h.ID != want.Hits[i].ID || math.Abs(float64(h.Score/want.Hits[i].Score)-1) > 1e-5 {
			w.Fatalf("hit %v, want %v", h, want.Hits[i])
		}
	}
}

// naiveSearch returns every hit, by id.
func naiveSearch(db []Doc, scope chat.Scope, terms []string) Result {
	db = slices.DeleteFunc(slices.Clone(db), func(d Doc) bool { return !scope.Sees(d.Person, d.Shared) })
	r := Result{Docs: len(db), Frequency: map[string]int{}}
	for _, d := range db {
		r.MeanLength += float64(len(d.Terms))
	}
	r.MeanLength /= float64(max(len(db), 1))
	for _, term := range terms {
		r.Frequency[term] = 0
		for _, d := range db {
			r.Frequency[term] += min(1, count(d.Terms, term))
		}
	}
	for _, d := range db {
		score := 0.0
		for term, frequency := range r.Frequency {
			if tf, df := float64(count(d.Terms, term)), float64(frequency); tf > 0 {
				idf := math.Log(1 + (float64(r.Docs)-df+0.5)/(df+0.5))
				score += idf * tf * 2.2 / (tf + 1.2*(0.5+0.5*float64(len(d.Terms))/r.MeanLength))
			}
		}
		if score > 0 {
			r.Hits = append(r.Hits, Hit{d.ID, float32(score)})
		}
	}
	return r
}

func count(terms []string, term string) (n int) {
	for _, t := range terms {
		if t == term {
			n++
		}
	}
	return n
}
