package rank

import (
	"slices"
	"strings"

	"hearth/internal/memory/candidate"
	"hearth/internal/memory/terms"
	"hearth/internal/memory/when"
)

// isFrame reports whether a term is about the asking or the telling, more than about any subject.
//
//nolint:misspell // these are stems
func isFrame(term string) bool {
	switch term {
	case "mention", "say", "tell", "talk", "discuss", "convers", "chat", "ask", "rememb", "recal", "remind", "know",
		"list", "summari", "summar", "summaris", "describ", "give", "show", "provid", "help", "suggest", "recommend",
		"mani", "much", "kind", "type", "sort", "thing", "item", "differ", "ever", "onli", "again", "like",
		"across", "throughout", "base", "includ":
		return true
	}
	return false
}

// isCalendar reports whether a term may be part of a phrase that was read as a date.
func isCalendar(term string) bool {
	switch term {
	case "yesterday", "today", "last", "ago", "day", "night", "morn", "week", "weekend", "month", "year", "happen":
		return true
	}
	return false
}

// isPleasantry reports whether a term is one that greetings, thanks and assent are made of.
func isPleasantry(term string) bool {
	switch term {
	case "hi", "hello", "hey", "bye", "goodby", "thank", "thx", "cheer", "pleas", "sorri", "welcom", "lot",
		"ok", "okay", "yes", "yeah", "yep", "nope", "sure", "right", "fine", "good", "great", "nice", "cool", "perfect", "awesom",
		"morn", "even", "night", "sound", "get", "go", "ahead", "see", "later", "lol", "haha", "oh", "wow", "hmm", "much",
		"hallo", "dank", "ja", "nein", "bonjour", "salut", "merci", "oui", "hola", "gracia", "si", "ciao", "grazi", "ola", "obrigado",
		"привет", "спасибо", "да", "你好", "好", "谢", "谢谢":
		return true
	}
	return false
}

// isSubject reports whether a word is more than a part of a date or of the asking.
func isSubject(word string) bool {
	return strings.TrimLeft(word, "0123456789") == word && !when.IsTimeWord(word) && slices.ContainsFunc(terms.Of(word), func(term string) bool { return !isFrame(term) && !isCalendar(term) })
}

// remembers reports whether a question is about the asker's own things or past.
func remembers(words []string) bool {
	for i, word := range words {
		asksOfSelf := (word == "i" || word == "we") && i > 0 && slices.Contains([]string{"did", "have", "had", "was", "were", "am", "are"}, words[i-1])
		if asksOfSelf || word == "my" || word == "our" || word == "remember" {
			return true
		}
	}
	return false
}

func pointsBack(word string) bool {
	switch word {
	case "he", "him", "his", "she", "her", "it", "its", "they", "them", "their", "that", "those", "there":
		return true
	}
	return false
}

// wants returns the marks that the answer to a question is likely to have.
func wants(words []string) (marks candidate.Marks) {
	for i, word := range words {
		switch next := words[min(i+1, len(words)-1)]; {
		case word == "when", word == "how" && next == "long", (word == "what" || word == "which" || word == "many") && isPeriod(next):
			marks |= candidate.HasTime
		case word == "how" && (next == "many" || next == "much"):
			marks |= candidate.HasNumber
		case word == "which", word == "where", word == "who", word == "name":
			marks |= candidate.HasName
		}
	}
	return marks
}

func isPeriod(word string) bool {
	return slices.Contains([]string{"date", "day", "days", "week", "weeks", "month", "months", "year", "years"}, word)
}

// ofAssistant reports whether a question is about something that the assistant said.
func ofAssistant(words []string) bool {
	told := []string{"said", "told", "gave", "wrote", "suggested", "recommended", "mentioned", "explained", "listed", "showed", "sent", "made"}
	for i := 1; i < len(words); i++ {
		if words[i-1] == "did" && words[i] == "you" || words[i-1] == "you" && slices.Contains(told, words[i]) {
			return true
		}
	}
	return false
}
