package router

import (
	"fmt"
	"strings"
	"time"

	"hearth/model"
)

const chooseAnother = "Choose a model with /model, or with `hearth config set model PROVIDER/NAME`."

func (r *Router) failure(class model.Class, text string) error {
	return &model.Error{Class: class, Message: r.redact(text)}
}

// explain returns e with a message that names the model, the cause and the next step.
func (r *Router) explain(t target, e *model.Error) *model.Error {
	what, next := r.advice(t, e)
	explained := *e
	explained.Message = r.redact(strings.TrimSpace(fmt.Sprintf("%s %s: %s. %s", t.full, what, strings.TrimRight(e.Message, ". "), next)))
	return &explained
}

func (r *Router) advice(t target, e *model.Error) (what, next string) {
	set := func(advice, key, value string) string {
		if key == "" {
			return ""
		}
		return fmt.Sprintf("%s `hearth config set %s %s`.", advice, key, value)
	}
	at := ""
	if t.Address != "" {
		at = " at " + t.shownAddress()
	}
	switch e.Class {
	case model.Auth:
		return "did not accept the key", set("Set a good one with", t.KeySetting, "KEY")
	case model.Billing:
		return "is out of credit", "Add credit with " + t.Label + "." + set(" Or use another key:", t.KeySetting, "KEY")
	case model.RateLimit:
		wait := "a moment"
		if e.RetryAfter >= time.Second {
			wait = e.RetryAfter.Round(time.Second).String()
		}
		return "is over its rate limit", "Wait " + wait + ", or choose another model with /model."
	case model.Timeout:
		return "did not finish its reply" + at, set("Check the server. If it is only slow, allow it longer, as with", "stall_timeout", (3 * r.settings.Get().Stall).String())
	case model.Unavailable:
		return "is unavailable" + at, "Check that the server is running." + set(" If it has moved, run", t.AddressSetting, "URL")
	case model.NoModel:
		return "was not found" + at, "Check the name and the address. " + chooseAnother
	case model.ContextFull:
		return "has no room for the conversation", "Shorten it with /compact, or start another with /new."
	case model.OverBudget:
		if _, guessed := r.price(t); guessed {
			next = set("Its price is unknown, so it counts as dear; give the real one, or free, with", "prices."+t.full, `"input=1 output=5"`)
		}
		return "was not asked", next
	}
	return "rejected the request", "Put it another way, or choose another model with /model."
}

// together makes one error of a chain's. It is temporary if any of them is, and says to wait for the soonest.
func together(failures []*model.Error) error {
	all := *failures[0]
	for _, e := range failures[1:] {
		all.Message += "\nAs a fallback, " + e.Message
		if e.Class.Temporary() && (!all.Class.Temporary() || e.RetryAfter < all.RetryAfter) {
			all.Class, all.RetryAfter = e.Class, e.RetryAfter
		}
	}
	return &all
}
