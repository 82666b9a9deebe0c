package engine

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// tokens splits SQL as SQLite does, as far as quotes, comments, words and placeholders go.
func tokens(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := sql; rest != ""; {
			n := tokenLength(rest)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func tokenLength(s string) int {
	for _, pair := range [][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}} {
		if inside, ok := strings.CutPrefix(s, pair[0]); ok {
			_, after, _ := strings.Cut(inside, pair[1])
			return len(s) - len(after)
		}
	}
	inWord := func(r rune) bool {
		return r >= 0x80 || r == '_' || r == '$' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	switch {
	case s[0] == '?':
		return len(s) - len(strings.TrimLeft(s[1:], "0123456789"))
	case inWord(rune(s[0])):
		return len(s) - len(strings.TrimLeftFunc(s, inWord))
	}
	return 1
}

type statement struct {
	text string
	// words are its tokens in upper case, without spaces and comments.
	words []string
}

// split returns the statements of a script, and how many parameters they take.
// SQLite counts placeholders afresh in each statement, so they are numbered
// here across all. BEGIN and COMMIT are dropped, as a script is one transaction.
func split(sql string) (all []statement, params int) {
	var text strings.Builder
	var words []string
	end := func() {
		if len(words) > 3 || len(words) > 0 && !slices.Contains([]string{"BEGIN", "COMMIT", "END"}, words[0]) {
			all = append(all, statement{text.String(), words})
		}
		text.Reset()
		words = nil
	}
	for token := range tokens(strings.TrimPrefix(sql, "\uFEFF")) {
		if token == ";" && !inTrigger(words) {
			end()
			continue
		}
		if token == "?" {
			token += strconv.Itoa(params + 1)
		}
		if n, err := strconv.Atoi(token[1:]); err == nil && (token[0] == '?' || token[0] == '$') {
			params = max(params, n)
		}
		text.WriteString(token)
		if strings.TrimSpace(token) != "" && !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") {
			words = append(words, strings.ToUpper(token))
		}
	}
	end()
	return all, params
}

// inTrigger reports whether words are a CREATE TRIGGER that has not reached its "; END".
func inTrigger(words []string) bool {
	n := len(words)
	return n > 3 && words[0] == "CREATE" && (words[1] == "TRIGGER" || words[2] == "TRIGGER") && (words[n-2] != ";" || words[n-1] != "END")
}

// Needs returns the access that a script's words ask for, and whether it creates
// anything. A script that does more than its words show fails under that access.
func Needs(sql string) (access Access, creates bool) {
	statements, _ := split(sql)
	for _, s := range statements {
		for i, word := range s.words {
			switch word {
			case "CREATE":
				access, creates = max(access, Add), true
			case "INSERT", "ALTER", "REINDEX", "ANALYZE":
				access = max(access, Add)
			case "DROP", "RENAME", "TRIGGER", "DELETE", "UPDATE", "REPLACE":
				foreignKey, function := i > 0 && s.words[i-1] == "ON", i+1 < len(s.words) && s.words[i+1] == "("
				if !foreignKey && !function {
					access = Change
				}
			}
		}
	}
	return access, creates
}
