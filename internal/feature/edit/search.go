package edit

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hearth/chat"
	"hearth/tool"
)

const (
	maxFound = 200
	// maxLine is how much of a matching line is shown.
	maxLine = 300
)

type globArgs struct {
	Pattern string `json:"pattern,omitempty" also:"glob,glob_pattern,query,name" jsonschema:"Such as *.csv (at any depth) or src/**/*.go. The default is all."`
	Path    string `json:"path,omitempty" also:"dir,directory,folder,root,cwd" jsonschema:"The folder to look in."`
}

type grepArgs struct {
	Pattern    string `json:"pattern" also:"regex,regexp,query,search,text"`
	Path       string `json:"path,omitempty" also:"dir,directory,folder,root,file,file_path" jsonschema:"A file or folder."`
	Glob       string `json:"glob,omitempty" also:"include,file_pattern" jsonschema:"Only files such as *.py."`
	IgnoreCase bool   `json:"ignore_case,omitempty" also:"ignoreCase,case_insensitive,-i"`
}

// installed reports whether a folder holds what programs keep, and not what people look for.
func installed(name string) bool {
	return slices.Contains([]string{".git", "node_modules", "__pycache__", ".venv", ".packages", ".cache"}, name)
}

// search calls visit with each file under dir that matches pattern, and returns the lines that it gives.
func (f *Files) search(ctx context.Context, c tool.Caller, dir, pattern string, visit func(root *os.Root, name, shown string) []string) (tool.Result, error) {
	if filepath.IsAbs(pattern) {
		dir, pattern = doublestar.SplitPattern(filepath.ToSlash(pattern))
	} else if pattern = cmp.Or(pattern, "*"); !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	if pattern = path.Clean(pattern); !doublestar.ValidatePattern(pattern) || strings.Count(pattern, "{") > 4 || strings.HasPrefix(pattern, "../") {
		return tool.Result{}, chat.Problemf(chat.ErrInvalid, "That is not a pattern for files in the folder. Write it like *.csv or src/**/*.{js,ts}.")
	}
	p, root, err := f.open(ctx, c, dir)
	if err != nil {
		return tool.Result{}, err
	}
	defer root.Close()
	var found []string
	top := filepath.ToSlash(p.name)
	err = fs.WalkDir(root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || err != nil && name == top:
			return cmp.Or(ctx.Err(), err)
		case err != nil:
			found = append(found, p.show(name)+": cannot be opened")
		case entry.IsDir() && name != top && installed(entry.Name()) && !strings.Contains(pattern, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && (name == top || doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, top+"/"))):
			found = append(found, visit(root, name, p.show(name))...)
		}
		if len(found) > maxFound {
			found = append(found[:maxFound], "[There is more. Narrow the pattern or the path.]")
			return fs.SkipAll
		}
		return nil
	})
	if len(found) == 0 {
		return tool.Own("Nothing matches."), explain(err)
	}
	return tool.Result{Text: strings.Join(found, "\n"), Origin: p.origin()}, explain(err)
}

func (f *Files) glob(ctx context.Context, c tool.Caller, a globArgs) (tool.Result, error) {
	return f.search(ctx, c, a.Path, a.Pattern, func(_ *os.Root, _, shown string) []string { return []string{shown} })
}

func (f *Files) grep(ctx context.Context, c tool.Caller, a grepArgs) (tool.Result, error) {
	if a.IgnoreCase {
		a.Pattern = "(?i)" + a.Pattern
	}
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return tool.Result{}, chat.Problemf(chat.ErrInvalid, `That is not a regular expression of RE2, which has no look-around. Put \ before any of ( ) [ { * + ? that is meant as it is.`)
	}
	limit := f.settings.Get().Limit
	literal, _ := pattern.LiteralPrefix()
	return f.search(ctx, c, a.Path, a.Glob, func(root *os.Root, name, shown string) (found []string) {
		file, info, err := openRegular(root, name)
		if err != nil {
			return nil // no file, so no text
		}
		defer file.Close()
		data, err := readAll(file, info.Size(), limit, "edit.limit")
		if err != nil {
			return []string{shown + ": not searched. " + err.Error()}
		}
		text, _, err := decode(data)
		if err != nil || !strings.Contains(text, literal) {
			return nil
		}
		number := 0
		for line := range strings.Lines(text) {
			number++
			if at := pattern.FindStringIndex(strings.TrimRight(line, "\r\n")); at != nil {
				found = append(found, fmt.Sprintf("%s:%d: %s", shown, number, around(strings.TrimRight(line, "\r\n"), at[0])))
			}
			if len(found) > maxFound || ctx.Err() != nil {
				break
			}
		}
		return found
	})
}

// around cuts a long line to the part near an offset.
func around(line string, at int) string {
	if len(line) <= maxLine {
		return line
	}
	start := max(0, at-maxLine/3)
	return "…" + strings.ToValidUTF8(line[start:min(len(line), start+maxLine)], "") + "…"
}
