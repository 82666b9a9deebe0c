package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hearth/chat"
	"hearth/internal/store"
	"hearth/model"
)

const (
	maxRetries = 3
	firstPause = 250 * time.Millisecond // it doubles
	// patience is the most that one model is waited for between tries. A longer wait is the caller's.
	patience = 10 * time.Second
	// longSilence makes a failure too slow to repeat at once.
	longSilence = 5 * time.Second
)

// Complete gets a reply from the call's model, or else from its fallbacks. It
// passes deltas to stream, which may be nil, with a chat.ResetDelta before a
// second try. A model's failure is a *model.Error that is fit to be shown.
func (r *Router) Complete(ctx context.Context, call Call, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	names, _, err := r.chain(ctx, call)
	if err != nil {
		return model.Response{}, err
	}
	req.Thinking = cmp.Or(req.Thinking, r.Thinking())
	out := &relay{to: stream}
	var tried []string
	var failures []*model.Error
	for _, name := range names {
		t, err := r.find(name)
		if err == nil {
			if slices.Contains(tried, t.full) {
				continue
			}
			tried = append(tried, t.full)
			var resp model.Response
			if resp, err = r.ask(ctx, t, call, req, out); err == nil {
				if len(failures) > 0 {
					r.log.Warn("a fallback model answered", "model", t.full, "error", failures[0].Message)
				}
				return resp, nil
			}
		}
		failure, ok := errors.AsType[*model.Error](err)
		if !ok || failure.Class == model.ContextFull || failure.Class == model.Format {
			return model.Response{}, err // the caller can mend the request
		}
		failures = append(failures, failure)
	}
	return model.Response{}, together(failures)
}

// asking is one call's dealings with one model.
type asking struct {
	*Router
	target  target
	call    Call
	out     *relay
	known   *knowledge
	refuses refusals
	usable  []string // the keys that were not turned down in this call
	retries int
	waited  time.Duration
}

// ask tries one model until it answers, or nothing more can be done soon.
func (r *Router) ask(ctx context.Context, t target, call Call, req model.Request, out *relay) (model.Response, error) {
	req.Model, req.Window, req.Messages = t.model, cmp.Or(r.window(ctx, t), req.Window), portable(req.Messages, t.full)
	a := asking{Router: r, target: t, call: call, out: out, known: r.knowledge(t), usable: t.keys()}
	a.known.update(func() { a.refuses = a.known.refuses })
	for ctx.Err() == nil {
		key, rest := r.keys.pick(t, a.usable)
		if wait := time.Until(rest.barred); wait > 0 && !a.pause(ctx, wait) {
			return model.Response{}, r.explain(t, &model.Error{Class: model.RateLimit, Message: "the server asked for a pause", RetryAfter: wait})
		}
		sent := a.refuses.apply(req)
		resp, err := a.try(ctx, key, sent)
		failure, classed := errors.AsType[*model.Error](err)
		switch {
		case err == nil:
			r.keys.worked(t, key)
			// Only now is it sure that dropping a feature was the cure.
			a.known.update(func() { a.known.refuses = a.refuses })
			return resp, nil
		case errors.Is(err, errPreempted), ctx.Err() != nil:
		case !classed:
			return model.Response{}, err
		case !a.mend(ctx, key, sent, failure) && ctx.Err() == nil:
			return model.Response{}, r.explain(t, failure)
		}
	}
	return model.Response{}, ctx.Err()
}

// mend responds to a failure, and reports whether another try is worth it.
func (a *asking) mend(ctx context.Context, key string, sent model.Request, e *model.Error) bool {
	switch e.Class {
	case model.Auth, model.Billing:
		a.keys.cool(a.target, key, e)
		a.usable = slices.DeleteFunc(slices.Clone(a.usable), func(other string) bool { return other == key })
		return len(a.usable) > 0
	case model.RateLimit:
		a.keys.cool(a.target, key, e)
		if next, rest := a.keys.pick(a.target, a.usable); next != key {
			if !rest.ends.After(time.Now()) {
				return true
			}
			e.RetryAfter = max(time.Until(rest.barred), 0)
		}
		return a.backOff(ctx, e)
	case model.Timeout, model.Unavailable:
		return time.Since(a.out.heard) < min(longSilence, a.settings.Get().Stall) && a.backOff(ctx, e)
	case model.NoThinking, model.NoSchema, model.NoTools:
		if a.refuses.add(e.Class, sent) {
			return true
		}
		e.Class = model.Format // the feature is gone already, so the fault is elsewhere
	case model.ContextFull:
		if e.Window > 0 {
			a.known.update(func() { a.known.learned = e.Window })
		}
	}
	return false
}

func (a *asking) backOff(ctx context.Context, e *model.Error) bool {
	a.retries++
	return a.retries <= maxRetries && a.pause(ctx, max(firstPause<<(a.retries-1), e.RetryAfter))
}

// pause waits, unless that is more than the patience that is left.
func (a *asking) pause(ctx context.Context, d time.Duration) bool {
	if d > patience-a.waited {
		return false
	}
	a.waited += d
	store.Sleep(ctx, d)
	return true
}
