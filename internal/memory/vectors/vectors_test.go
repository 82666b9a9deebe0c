package vectors

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"hearth/chat"
	"hearth/internal/memory/candidate"
)

const dimensions = 100

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	s := Open(dir)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// vector is a fixed random one of about unit length.
func vector(id int64, part uint16) []float32 {
	rng, v := rand.New(rand.NewPCG(uint64(id), uint64(part))), make([]float32, dimensions)
	for i := range v {
		v[i] = float32(rng.NormFloat64() / math.Sqrt(dimensions))
	}
	return v
}

// rows gives each memory two passages. The odd ones are Ann's, and the even ones Bo's.
func rows(from, to int64) (all []Row) {
	for id := from; id <= to; id++ {
		for part := range uint16(2) {
			all = append(all, Row{ID: id, Person: []string{"bo", "ann"}[id%2], Traits: candidate.Traits{Part: part, Parts: 2}, Vector: vector(id, part)})
		}
	}
	return all
}

func finds(s *Store, person string, id int64) bool {
	return slices.Equal(s.Nearest("m", vector(id, 1), candidate.Filter{Scope: chat.Scope{Person: person}}, 1), []int64{id})
}

func TestFindsTheNearestWithinTheScopeAcrossFiles(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(t, errors.Join(s.Add("m", rows(1, chunkRows)...), s.Remove(3, chunkRows/2+1), s.Close()))
	s = open(t, dir)
	must(t, s.Add("m", rows(chunkRows+1, chunkRows+1)...))
	for _, id := range []int64{1, 5, chunkRows/2 - 1, chunkRows/2 + 3, chunkRows + 1} {
		items := []candidate.Item{{ID: id}, {ID: chunkRows + 9}}
		s.Compare("m", vector(id, 1), items)
		if !finds(s, "ann", id) || finds(s, "bo", id) || finds(s, "", id) || items[0].Closest != 1 || items[0].Cosine < 0.6 || items[1].Embedded {
			t.Errorf("memory %d: %+v", id, items)
		}
	}
	if finds(s, "ann", 3) || finds(s, "ann", chunkRows/2+1) || s.Add("m", rows(7, 7)...) == nil {
		t.Error("a removed memory was found, or an old id was added")
	}
}

func TestDamageCutsTheStoreAndLeavesNothingBeyond(t *testing.T) {
	clean := open(t, t.TempDir())
	must(t, clean.Add("m", rows(1, 2)...))
	want, err := os.ReadFile(clean.path(0))
	must(t, err)
	for part := range 3 {
		s := open(t, t.TempDir())
		must(t, s.Add("m", rows(1, 5)...))
		_, err := s.chunks[0].file.WriteAt([]byte("torn"), s.chunks[0].offset(part, 5)) // the second passage of the third
		must(t, errors.Join(err, s.Close()))
		s = open(t, s.dir)
		last := s.Last("m")
		if got, err := os.ReadFile(s.path(0)); last != 2 || err != nil || !bytes.Equal(got, want) {
			t.Errorf("damage to part %d: Last() = %d, %v, and the file is not that of two memories", part, last, err)
		}
		if must(t, s.Add("m", rows(3, 5)...)); !finds(s, "ann", 3) {
			t.Error("what was added again is not found")
		}
	}
}

func TestAnotherModelStartsAfresh(t *testing.T) {
	s := open(t, t.TempDir())
	must(t, s.Add("m", rows(1, 5)...))
	if s.Last("other") != 0 || s.Nearest("other", vector(1, 1), candidate.Filter{Scope: chat.Housekeeping()}, 1) != nil {
		t.Error("one model's vectors served another")
	}
	if must(t, s.Add("other", rows(1, 1)...)); s.Model() != "other" || s.Last("other") != 1 || s.Last("m") != 0 {
		t.Errorf("the store has %q up to %d", s.Model(), s.Last("other"))
	}
	if err := s.Add("other", Row{ID: 2, Vector: []float32{1}}); !errors.Is(err, ErrResized) || s.Last("other") != 0 {
		t.Errorf("with another size, Add() = %v and Last() = %d", err, s.Last("other"))
	}
}
