package edit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"hearth/chat"
	"hearth/tool"
)

const maxPatchFiles = 100

type patchArgs struct {
	Patch string `json:"patch" also:"input,diff,patch_text,patchText,content,text" jsonschema:"A unified diff, or the form that starts with *** Begin Patch."`
}

// filePatch is what a patch does to one file.
type filePatch struct {
	from, to string // "" for a file that is added, or deleted
	copies   bool
	runnable bool // it sets the mode of a program
	hunks    []hunk
}

// hunk is one change, found by its old lines.
type hunk struct {
	lines []gitdiff.Line
	// at is how many lines the patch says come before it, or -1 if it does not say.
	at int
	// anchors are lines that come before it, in order.
	anchors []string
	atEnd   bool
}

func badPatch(format string, args ...any) error {
	return chat.Problemf(chat.ErrInvalid, "Nothing was changed: "+format, args...)
}

func (f *Files) planPatch(c tool.Caller, a patchArgs) (tool.Action, error) {
	lines := strings.Split(withFeeds(a.Patch), "\n")
	parse := parseUnified
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimRight(line, " ") == "*** Begin Patch" }); i >= 0 {
		lines, parse = lines[i+1:], parseEnvelope
	}
	patches, err := parse(lines)
	switch {
	case err != nil:
		return tool.Action{}, err
	case len(patches) == 0:
		return tool.Action{}, badPatch("the patch names no file. Start each with a --- and a +++ line.")
	case len(patches) > maxPatchFiles:
		return tool.Action{}, badPatch("a patch can have %d files. Split it.", maxPatchFiles)
	}
	var paths []string
	for _, p := range patches {
		paths = append(paths, cmp.Or(p.from, p.to), cmp.Or(p.to, p.from))
	}
	return f.plan(c, paths, func(ctx context.Context, files []*draft) error {
		for i, p := range patches {
			if err := p.apply(ctx, files[2*i], files[2*i+1]); err != nil {
				return badPatch("file %d of the patch does not apply. %v", i+1, err)
			}
		}
		return nil
	})
}

func (p filePatch) apply(ctx context.Context, from, to *draft) error {
	switch {
	case p.from != "" && !from.exists:
		return chat.Problemf(chat.ErrNotFound, "There is no such file.")
	case (p.from == "" || from != to) && to.exists:
		return chat.Problemf(chat.ErrConflict, "The file that it would make exists already.")
	case from != to:
		if to.version = from.version; !p.copies {
			from.version = version{}
		}
	}
	if to.exists = true; p.runnable {
		to.mode |= 0o111
	}
	if len(p.hunks) > 0 {
		var added strings.Builder
		for _, h := range p.hunks {
			for _, line := range h.lines {
				if line.Op == gitdiff.OpAdd {
					added.WriteString(line.Line)
				}
			}
		}
		if err := to.rewrite(added.String(), func(text string) (string, error) { return applyHunks(ctx, text, p.hunks) }); err != nil {
			return err
		}
	}
	if p.to == "" {
		to.version = version{mode: to.mode}
	}
	return nil
}

// applyHunks applies hunks in order. Lines that they only quote stay as the file has them.
func applyHunks(ctx context.Context, text string, hunks []hunk) (string, error) {
	lines := slices.Collect(strings.Lines(text))
	var out []string
	next, open := 0, text != "" && !strings.HasSuffix(text, "\n") // open: the last line has no end
	for i, h := range hunks {
		start, err := h.find(ctx, lines, next)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return "", chat.Problemf(chat.ErrInvalid, "Hunk %d: %v", i+1, err)
		}
		out, next = append(out, lines[next:start]...), start
		for _, line := range h.lines {
			switch line.Op {
			case gitdiff.OpAdd:
				out = append(out, line.Line)
			case gitdiff.OpContext:
				out = append(out, lines[next])
			}
			if line.Old() {
				next++
			}
			if line.NoEOL() { // the diff speaks of the last line's end, before or after
				open = line.New()
			}
		}
	}
	var joined strings.Builder
	for _, line := range append(out, lines[next:]...) {
		joined.WriteString(strings.TrimSuffix(line, "\n"))
		joined.WriteByte('\n')
	}
	if open {
		return strings.TrimSuffix(joined.String(), "\n"), nil
	}
	return joined.String(), nil
}

// find returns where the hunk's old lines are, from line number from on. Models
// miscount lines and drop trailing spaces, so a position only picks among matches.
func (h hunk) find(ctx context.Context, lines []string, from int) (int, error) {
	for _, anchor := range h.anchors {
		i := slices.IndexFunc(lines[from:], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), anchor) })
		if i < 0 {
			return 0, chat.Problemf(chat.ErrNotFound, "the file does not have the line after @@. Read the file, and quote it exactly.")
		}
		from += i
	}
	var old []string
	for _, line := range h.lines {
		if line.Old() {
			old = append(old, line.Line)
		}
	}
	last := len(lines) - len(old)
	fits := func(i int) bool {
		return i >= from && i <= last && slices.EqualFunc(old, lines[i:i+len(old)], func(a, b string) bool {
			return strings.TrimRight(a, " \t\r\n") == strings.TrimRight(b, " \t\r\n")
		})
	}
	switch {
	case fits(h.at):
		return h.at, nil
	case len(old) == 0 && len(h.anchors) > 0 && !h.atEnd:
		return from + 1, nil
	case len(old) == 0 || h.atEnd:
		from = max(from, last)
	}
	found := -1
	for i := from; i <= last && ctx.Err() == nil; i++ {
		switch {
		case !fits(i):
		case len(h.anchors) > 0:
			return i, nil
		case found >= 0 && h.at < 0:
			return 0, chat.Problemf(chat.ErrConflict, "its old lines occur more than once. Quote more lines around them.")
		case found < 0 || i-h.at < h.at-found:
			found = i
		}
	}
	if found < 0 {
		return 0, chat.Problemf(chat.ErrNotFound, "the file does not have its old lines. Read the file, and quote them exactly.")
	}
	return found, nil
}
