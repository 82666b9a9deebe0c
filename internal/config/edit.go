package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hearth/chat"
)

func (d *document) text() string { return strings.Join(d.lines, "\n") }

// with returns the document with one key set, or removed if value is "". It
// edits lines, since printing a syntax tree would reformat the file, and then
// reads the result to be sure that no other value changed.
func (d *document) with(path []string, value string, isList bool) (*document, error) {
	key := strings.Join(path, ".")
	if i := slices.IndexFunc(d.problems, isFatal); i >= 0 {
		return nil, chat.Problemf(chat.ErrInvalid, "Mend the file by hand first: %v", d.problems[i])
	}
	if !utf8.ValidString(key + value) {
		return nil, chat.Problemf(chat.ErrInvalid, "%s: give its value as UTF-8 text.", key)
	}
	if value == "" && d.values[key] == nil {
		return d, nil
	}
	want := d.flat()
	forget(want, d.values[key])
	written := ""
	if value != "" {
		e := entry{shape: scalar, items: []string{value}}
		if isList {
			e = entry{shape: list, items: splitList(value)}
		}
		want[key], written = e.items, e.yaml()
	}
	next := d.edit(path, written)
	if len(next.problems) > 0 {
		return nil, chat.Problemf(chat.ErrInvalid, "%s cannot be set, as the file would then be faulty: %v", key, next.problems[0])
	}
	if !maps.EqualFunc(want, next.flat(), slices.Equal) {
		return nil, chat.Problemf(chat.ErrInvalid, "%s cannot be changed alone, as %s is laid out (with an anchor, say). Edit the file by hand.", key, d.where(0))
	}
	return next, nil
}

func (d *document) flat() map[string][]string {
	flat := map[string][]string{}
	for key, e := range d.values {
		if e.shape != group {
			flat[key] = e.items
		}
	}
	return flat
}

func forget(flat map[string][]string, e *entry) {
	if e != nil {
		delete(flat, e.key)
		for _, child := range e.children {
			forget(flat, child)
		}
	}
}

// edit writes YAML text as the value at path; "" removes the key.
func (d *document) edit(path []string, written string) *document {
	e, rest := d.nearest(path)
	if outer := d.outermostBraces(e, len(rest) > 0); outer != nil {
		if next := d.unfold(outer); len(next.problems) == 0 && next.braces() < d.braces() {
			return next.edit(path, written)
		}
		return d
	}
	if len(rest) == 0 {
		return d.replace(e, written, written == "")
	}
	at, indent := d.end(e), d.childIndent(e)
	added := make([]string, len(rest))
	for i, name := range rest {
		added[i] = strings.Repeat(" ", indent+2*i) + quote(name) + ":"
	}
	added[len(rest)-1] += " " + written
	if e.shape == empty && e != &d.root {
		return d.replace(e, "", false, added...) // it may say null
	}
	return d.splice(at, at, added)
}

// nearest returns the entry at path, or the deepest group that can hold it and
// the names that are missing below.
func (d *document) nearest(path []string) (*entry, []string) {
	for n := len(path); n > 0; n-- {
		key := strings.Join(path[:n], ".")
		e := d.values[key]
		if i := slices.IndexFunc(d.entries, func(e *entry) bool { return e.key == key }); e == nil && i >= 0 {
			e = d.entries[i]
		}
		if e != nil && !e.borrowed && (n == len(path) || e.shape == group || e.shape == empty) {
			return e, path[n:]
		}
	}
	return &d.root, path
}

// outermostBraces returns the outermost group in braces around e, or e itself if inside is set.
func (d *document) outermostBraces(e *entry, inside bool) (outer *entry) {
	if d.root.inline {
		return &d.root
	}
	for ; e != nil; e, inside = e.parent, true {
		if e.inline && inside {
			outer = e
		}
	}
	return outer
}

func (d *document) braces() (n int) {
	for _, e := range append(slices.Clip(d.entries), &d.root) {
		if e.inline {
			n++
		}
	}
	return n
}

// unfold rewrites a group in braces with one key on each line.
func (d *document) unfold(e *entry) *document {
	var lines []string
	for _, child := range e.children {
		lines = append(lines, strings.Repeat(" ", d.childIndent(e))+quote(child.name)+": "+child.yaml())
	}
	if e == &d.root {
		return d.splice(e.line-1, d.end(e), append(d.commentsIn(e.line, d.end(e), 0), lines...))
	}
	return d.replace(e, "", false, lines...)
}

// replace gives e another value and lines below it, or drops it. Its comments stay.
func (d *document) replace(e *entry, written string, drop bool, below ...string) *document {
	line, end := d.lines[e.line-1], d.end(e)
	if drop {
		return d.splice(e.line-1, end, d.commentsIn(e.line, end, indentOf(line)))
	}
	code := strings.TrimRight(strings.TrimSuffix(line, d.comments[e.line]), " \t")
	head := code[:colonIn(code)]
	if written != "" {
		head += " " + written
	}
	kept := d.commentsIn(e.line+1, end, indentOf(line))
	return d.splice(e.line-1, end, slices.Concat([]string{head + line[len(code):]}, kept, below))
}

func (d *document) commentsIn(first, last, indent int) (lines []string) {
	for n := first; n <= last; n++ {
		if comment, ok := d.comments[n]; ok {
			lines = append(lines, strings.Repeat(" ", indent)+comment)
		}
	}
	return lines
}

func (d *document) splice(from, to int, lines []string) *document {
	after := d.lines[to:]
	if len(after) == 0 {
		after = []string{""} // end with a newline
	}
	return parse(d.file, strings.Join(slices.Concat(d.lines[:from], lines, after), "\n"))
}

// end returns the number of e's last line. The top level takes in closing comments.
func (d *document) end(e *entry) int {
	if e == &d.root {
		if i := slices.Index(d.lines, "..."); i >= 0 {
			return i
		}
		if d.lines[len(d.lines)-1] == "" {
			return len(d.lines) - 1
		}
		return len(d.lines)
	}
	last, indent := e.line, indentOf(d.lines[e.line-1])
	for n := last + 1; n <= len(d.lines); n++ {
		line := d.lines[n-1]
		code := strings.TrimSpace(strings.TrimSuffix(line, d.comments[n]))
		if code == "" {
			continue
		}
		continues := code == "-" || strings.HasPrefix(code, "- ") || code[0] == ']' || code[0] == '}'
		if indentOf(line) <= indent && !continues {
			break
		}
		last = n
	}
	return last
}

func (d *document) childIndent(e *entry) int {
	if len(e.children) > 0 && !e.inline && !e.children[0].borrowed {
		return indentOf(d.lines[e.children[0].line-1])
	}
	if e == &d.root {
		return 0
	}
	return indentOf(d.lines[e.line-1]) + 2
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// colonIn returns the offset just past the colon that ends the line's key.
func colonIn(line string) int {
	var quote byte
	for i := indentOf(line); i < len(line); i++ {
		switch c := line[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case i == indentOf(line) && (c == '"' || c == '\''):
			quote = c
		case c == ':' && (i+1 == len(line) || line[i+1] == ' ' || line[i+1] == '\t'):
			return i + 1
		}
	}
	return len(line)
}

// yaml writes the entry's value on one line.
func (e *entry) yaml() string {
	var parts []string
	for _, item := range e.items {
		parts = append(parts, quote(item))
	}
	for _, child := range e.children {
		parts = append(parts, quote(child.name)+": "+child.yaml())
	}
	switch text := strings.Join(parts, ", "); e.shape {
	case list:
		return "[" + text + "]"
	case group:
		return "{" + text + "}"
	case scalar:
		return text
	}
	return "null"
}

// quote leaves bare only what no YAML reader could take for syntax. Go's escapes are all YAML's too.
func quote(text string) string {
	special := func(r rune) bool { return notInName(r) && !strings.ContainsRune("./-:", r) }
	if text == "" || strings.ContainsFunc(text, special) || strings.ContainsAny(text[:1], ".-:") ||
		strings.HasSuffix(text, ":") || strings.EqualFold(text, "null") {
		return strconv.Quote(text)
	}
	return text
}
