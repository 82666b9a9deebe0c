// Package rank reads a query, and orders the candidates that an index found for it.
//
// A candidate's score is a weighted sum of signals: its words and meaning, those
// of the messages around it, its speaker, its date, and what sort of text it is.
package rank

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"hearth/internal/memory/candidate"
	"hearth/internal/memory/terms"
	"hearth/internal/memory/when"
)

// The weights of words that say little of a question's subject.
const (
	frameWeight   = 0.3
	speakerWeight = 0.2
	contextWeight = 0.6
)

// Question is a query as ranking understands it.
type Question struct {
	// Text is what to embed, and what to give a reranker.
	Text string
	// Terms are the words, then the labels of dates, then those of speakers.
	Terms []candidate.Term

	words, speakers int // how many of Terms are each
	own             int // how many of the words are the query's own, and not the earlier message's
	spans           []when.Span
	wants           candidate.Marks // what an answer is likely to have
	asks            bool
	personal        bool // it is about the one who asks
	ofAssistant     bool // it asks what the assistant said
	remembers       bool // it is about the person or their past, and not the world
	onlyDate        bool // a date is all that it asks for
	lookup          bool // it is a few keywords, and no question
}

// maxText, in bytes, is how much of each end of a long query is embedded and read for cues.
const maxText = 400

// Read interprets a query at the time now. Earlier is the message before it, if
// any, which is searched too when the query cannot stand alone.
func Read(text, earlier string, now time.Time) *Question {
	q := &Question{Text: ends(text)}
	words := when.Words(q.Text)
	q.spans = when.Find(words, now)
	for _, term := range terms.Query(text) {
		weight := float32(1)
		if isFrame(term) || isPleasantry(term) || q.spans != nil && isCalendar(term) {
			weight = frameWeight
		}
		q.add(candidate.Term{Text: term, Weight: weight})
	}
	q.own, q.asks = len(q.Terms), candidate.MarksOf(q.Text).Has(candidate.Asks|candidate.OnlyAsks)
	if earlier != "" && q.followsUp(words) {
		q.Text = ends(earlier) + " " + q.Text
		for _, term := range terms.Query(ends(earlier)) {
			if !isFrame(term) && !isPleasantry(term) {
				q.add(candidate.Term{Text: term, Weight: contextWeight})
			}
		}
	}
	q.words = len(q.Terms)
	for _, span := range q.spans {
		for _, label := range span.Labels() {
			q.add(candidate.Term{Text: label, Weight: 1, Label: true})
		}
	}
	q.wants, q.ofAssistant = wants(words), ofAssistant(words)
	q.remembers = q.ofAssistant || remembers(words)
	q.onlyDate = q.spans != nil && !slices.ContainsFunc(words, isSubject)
	q.personal = slices.ContainsFunc(words, candidate.IsFirstPerson)
	q.lookup = len(words) <= 3 && !q.asks
	return q
}

func ends(text string) string {
	if len(text) <= 2*maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText]+" "+text[len(text)-maxText:], "")
}

func (q *Question) add(term candidate.Term) {
	if !slices.ContainsFunc(q.Terms, func(t candidate.Term) bool { return t.Text == term.Text }) {
		q.Terms = append(q.Terms, term)
	}
}

// followsUp reports whether the query leans on the one before: it is short, and
// points back or is a mere fragment of a question.
func (q *Question) followsUp(words []string) bool {
	if len(words) == 0 || len(q.Terms) > 3 || len(q.Terms) > 0 && q.Idle() {
		return false
	}
	opening := words[0] == "and" || len(words) > 1 && words[1] == "about"
	return opening || slices.ContainsFunc(words, pointsBack) || len(words) <= 3 && q.asks
}

// Idle reports whether the query is only a greeting, thanks or the like.
func (q *Question) Idle() bool {
	return !slices.ContainsFunc(q.Terms, func(t candidate.Term) bool { return !isPleasantry(t.Text) })
}

// SpeakerLabels returns the terms under which a speaker's messages are indexed.
func SpeakerLabels(speaker string) []string {
	labels := terms.Of(speaker)
	for i := range labels {
		labels[i] = "@" + labels[i]
	}
	return labels
}

// MaybeSpeakers returns the label that each word would have as a speaker's name.
func (q *Question) MaybeSpeakers() []candidate.Term {
	labels := make([]candidate.Term, q.words)
	for i := range labels {
		labels[i] = candidate.Term{Text: "@" + q.Terms[i].Text, Weight: 1, Label: true}
	}
	return labels
}

// SetSpeakers takes the frequency of each of MaybeSpeakers, and has the query look for the messages of those that exist.
func (q *Question) SetSpeakers(frequency []int) {
	for i, label := range q.MaybeSpeakers() {
		if frequency[i] > 0 {
			q.Terms[i].Weight = speakerWeight
			q.Terms, q.speakers, q.remembers = append(q.Terms, label), q.speakers+1, true
		}
	}
}

// AsSaid returns Text with the first speaker that it names put in the first
// person, which is how the answer was said: "Where does I live?" is closer to
// "I moved to Oslo" than any sentence with the name is.
func (q *Question) AsSaid() string {
	if q.speakers == 0 {
		return q.Text
	}
	subject, fields := q.Terms[len(q.Terms)-q.speakers].Text, strings.Fields(q.Text)
	for i, field := range fields {
		if labels := SpeakerLabels(field); len(labels) == 1 && labels[0] == subject {
			name := strings.TrimRightFunc(field, unicode.IsPunct)
			if fields[i] = "I" + field[len(name):]; strings.HasSuffix(name, "'s") || strings.HasSuffix(name, "’s") {
				fields[i] = "my" + field[len(name):]
			}
		}
	}
	return strings.Join(fields, " ")
}
