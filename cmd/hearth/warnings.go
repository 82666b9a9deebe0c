package main

import (
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
)

// warnings is the log of a command. It is held back until the command's own
// outcome is known, so that no cause is printed twice.
type warnings struct {
	mu   sync.Mutex
	held []warning
}

type warning struct{ Msg, Error string }

func (*warnings) format(w io.Writer) slog.Handler {
	return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: slog.LevelWarn})
}

func (w *warnings) Write(record []byte) (int, error) {
	var next warning
	if json.Unmarshal(record, &next) != nil {
		next = warning{Msg: strings.TrimSpace(string(record))}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.held, next) {
		w.held = append(w.held, next)
	}
	return len(record), nil
}

// take returns the warnings since the last call, but for those whose cause is part of told.
func (w *warnings) take(told error) (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, each := range w.held {
		if each.Error == "" {
			lines = append(lines, each.Msg)
		} else if told == nil || !strings.Contains(told.Error(), each.Error) {
			lines = append(lines, each.Msg+": "+each.Error)
		}
	}
	w.held = nil
	return lines
}
