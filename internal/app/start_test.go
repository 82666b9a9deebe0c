package app_test

import (
	"testing"

	"hearth/internal/app"
)

// BenchmarkOpen wires every part on a data folder that exists, which is most of a start.
func BenchmarkOpen(b *testing.B) {
	options := app.Options{Home: b.TempDir(), Getenv: func(string) string { return "" }}
	open := func() {
		a, err := app.Open(b.Context(), options)
		if err == nil {
			err = a.Close()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	open()
	b.ReportAllocs()
	for b.Loop() {
		open()
	}
}
