// Package gate is the one path to Hearth's tools. It keeps the catalogue,
// checks a call's arguments, decides whether it runs, asks or is refused,
// limits its time and output, and writes the audit record.
package gate

import (
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"sync"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/store"
	"hearth/tool"
)

// Gate holds the tools. Tools may be added at any time, hooks and descriptions only while wiring.
type Gate struct {
	db     *store.DB
	log    *slog.Logger
	redact func(string) string
	rules  *config.Section[Rules]

	groups map[string]string
	hooks  []Hook

	mu     sync.Mutex
	tools  []tool.Tool // only appended to
	byName map[string]tool.Tool
}

// New returns a gate with only find_tools and use_tool.
func New(db *store.DB, settings *config.Settings, log *slog.Logger) *Gate {
	g := &Gate{db: db, log: log, redact: settings.Redact, rules: config.Declare(settings, "", Rules{}), byName: map[string]tool.Tool{}, groups: map[string]string{}}
	_ = g.Add(g.finder(), user()) // the names are valid and free
	return g
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// ValidName reports whether every provider accepts name for a tool.
func ValidName(name string) bool { return len(name) <= 64 && validName.MatchString(name) }

// Add puts tools in the catalogue.
func (g *Gate) Add(tools ...tool.Tool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, t := range tools {
		name := t.Info().Name
		if !ValidName(name) {
			return fmt.Errorf("the tool name %q is not 1 to 64 letters, digits, '_' and '-'", name)
		}
		if g.byName[name] != nil {
			return fmt.Errorf("there is already a tool named %s", name)
		}
		g.tools, g.byName[name] = append(g.tools, t), t
	}
	return nil
}

// Describe gives a group of tools its line in the system text.
func (g *Gate) Describe(group, line string) { g.groups[group] = line }

// Selection picks a profile's tools, by their names or those of their groups.
type Selection struct {
	// Only lists what is permitted. Nil permits everything.
	Only []string
	// Pinned lists what is offered in every request although it has a group.
	Pinned []string
}

func named(list []string, t tool.Info) bool {
	return slices.Contains(list, t.Name) || (t.Group != "" && slices.Contains(list, t.Group))
}

// Permits reports whether the selection has the tool, and it can be used.
func (s Selection) Permits(t tool.Info) bool {
	return (s.Only == nil || named(s.Only, t)) && !t.Hidden()
}

// Offer returns the tools that go in each request, and a line for each group of the others.
func (g *Gate) Offer(s Selection) (specs []chat.ToolSpec, groups []string) {
	seen := map[string]bool{}
	for _, t := range g.Tools() {
		info := t.Info()
		offered := info.Group == "" || named(s.Pinned, info)
		switch {
		case !offered && seen[info.Group], !s.Permits(info):
		case offered:
			specs = append(specs, t.Spec())
		default:
			seen[info.Group] = true
			line := info.Group
			if about := g.groups[info.Group]; about != "" {
				line += ": " + about
			}
			groups = append(groups, line)
		}
	}
	return specs, groups
}

// Rules returns the owner's rules, by name.
func (g *Gate) Rules() map[string]Rule { return g.rules.Get().Rules }

// Tools returns the whole catalogue.
func (g *Gate) Tools() []tool.Tool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.tools)
}

func (g *Gate) lookup(name string) tool.Tool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.byName[name]
}
