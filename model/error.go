package model

import (
	"errors"
	"time"
)

// Class is a kind of failure. Each calls for its own response.
type Class string

// The classes.
const (
	RateLimit   Class = "rate_limit"
	Auth        Class = "auth"
	Billing     Class = "billing"
	Timeout     Class = "timeout"      // stalled, or broke off
	Unavailable Class = "unavailable"  // unreachable, overloaded or failing
	NoModel     Class = "no_model"     // the server has no such model, or none is set
	Format      Class = "format"       // the request was rejected
	ContextFull Class = "context_full" // the prompt does not fit
	NoThinking  Class = "no_thinking"  // the level of thinking was refused
	NoTools     Class = "no_tools"     // the model cannot call tools
	NoSchema    Class = "no_schema"    // structured output was refused
	OverBudget  Class = "over_budget"  // one of Hearth's own spending caps
)

// Temporary reports whether the same call may succeed later with nothing changed.
func (c Class) Temporary() bool {
	return c == RateLimit || c == Timeout || c == Unavailable || c == OverBudget
}

// Error is a failed model call.
type Error struct {
	Class Class
	// Message is for a person, and holds no secret. A provider says what the
	// server said; the router adds the next step.
	Message string
	// RetryAfter is how long the server asked us to wait, or zero.
	RetryAfter time.Duration
	// Window is the model's context in tokens, if a ContextFull reply named it.
	Window int
}

func (e *Error) Error() string { return e.Message }

// ClassOf returns the class of err, or "" if it is not a model's failure.
func ClassOf(err error) Class {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return ""
}
