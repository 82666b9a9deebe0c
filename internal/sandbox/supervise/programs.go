package supervise

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"hearth/internal/sandbox"
)

// Programs is the Has of a back end whose programs are in an image. It lists each template's once.
type Programs struct {
	box     sandbox.Sandbox
	scratch string

	mu    sync.Mutex
	lists map[string]*listing
}

type listing struct {
	began time.Time
	done  chan struct{}
	names []string
}

// NewPrograms asks box, with a work folder under scratch.
func NewPrograms(box sandbox.Sandbox, scratch string) *Programs {
	return &Programs{box: box, scratch: scratch, lists: map[string]*listing{}}
}

// Has implements sandbox.Sandbox. While an image takes long to download, it has no programs.
func (p *Programs) Has(ctx context.Context, template, program string) bool {
	l := p.listing(context.WithoutCancel(ctx), cmp.Or(template, sandbox.Default))
	ctx, cancel := context.WithDeadline(ctx, l.began.Add(10*time.Second))
	defer cancel()
	select {
	case <-l.done:
	case <-ctx.Done():
	}
	return l.ready() && slices.Contains(l.names, program)
}

func (l *listing) ready() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

func (p *Programs) listing(ctx context.Context, template string) *listing {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.lists[template]; l != nil && (!l.ready() || len(l.names) > 0 || time.Since(l.began) < time.Minute) {
		return l
	}
	l := &listing{began: time.Now(), done: make(chan struct{})}
	p.lists[template] = l
	go func() {
		defer close(l.done)
		dir, err := Temp(p.scratch)
		if err != nil {
			return
		}
		defer os.RemoveAll(dir)
		ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
		defer cancel()
		var out bytes.Buffer
		_, _ = sandbox.Run(ctx, p.box, sandbox.Spec{ // Start gives the same error to whoever runs a command
			Args: []string{"sh", "-c", `IFS=:; for dir in $PATH; do ls "$dir"; done`},
			Dir:  dir, Template: template, Stdout: &out, Limits: sandbox.Limits{Output: 1 << 20},
		})
		l.names = strings.Fields(out.String())
	}()
	return l
}

// Images maps each template to an image.
type Images map[string]string

// For returns the image of a Spec.
func (i Images) For(spec sandbox.Spec) string { return i[cmp.Or(spec.Template, sandbox.Default)] }
