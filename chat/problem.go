package chat

import (
	"errors"
	"fmt"
)

// The kinds of Problem. Test for one with errors.Is.
var (
	ErrInvalid     = errors.New("invalid")
	ErrNotFound    = errors.New("not found")
	ErrForbidden   = errors.New("forbidden")
	ErrConflict    = errors.New("conflict")
	ErrTooLarge    = errors.New("too large")
	ErrTooOften    = errors.New("too often")
	ErrUnavailable = errors.New("unavailable")
	ErrDiskFull    = errors.New("disk full")
)

// Problem is an error whose text was written for a person: it names the cause
// and the next step. Doors show it as it is, and keep other errors for the log.
type Problem struct {
	Kind error
	Text string
}

// Problemf returns a Problem of the given kind.
func Problemf(kind error, format string, args ...any) error {
	return &Problem{kind, fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Text }
func (p *Problem) Unwrap() error { return p.Kind }
