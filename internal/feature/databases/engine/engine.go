// Package engine runs SQL that a model wrote, on one SQLite file.
//
// Each job runs in a child process, a second run of this program. SQLite can
// limit memory only for a whole process, and a process can be killed in the
// middle of any function. A write that is killed is rolled back by the next job.
package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"hearth/chat"
	"hearth/internal/config"
)

// Limits bound a job. They are the settings under "databases".
type Limits struct {
	Rows   int           `yaml:"rows" min:"1" doc:"The most rows in one reply."`
	Size   config.Size   `yaml:"size" min:"65536" doc:"The largest database."`
	Value  config.Size   `yaml:"value" min:"4096" doc:"The largest value or row."`
	Memory config.Size   `yaml:"memory" min:"8388608" doc:"The most memory for one call's SQL."`
	Time   time.Duration `yaml:"time" min:"100ms" doc:"The longest that one call's SQL may run."`
}

// MarshalJSON writes sizes as text, the one form in which they can be read again.
func (l Limits) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"Rows": l.Rows, "Size": l.Size.String(), "Value": l.Value.String(), "Memory": l.Memory.String(), "Time": l.Time})
}

// Access is what a job may do to the file.
type Access int

// The levels of access.
const (
	Read Access = iota
	// Add allows new tables and rows, and leaves those that exist as they are.
	Add
	Change
)

// Op is a kind of job.
type Op string

// The kinds of job. The first three write JSON, and the others a file.
const (
	Query    Op = "query"    // runs SQL, giving an Outcome
	Describe Op = "describe" // gives a list of Table
	Load     Op = "load"     // makes Table from the CSV in Input, giving Loaded
	CSV      Op = "csv"      // writes Table
	Copy     Op = "copy"     // writes the database
)

// bulkTime is the least time for a job that moves a whole table or file.
const bulkTime = 100 * time.Second

// Job is one transaction on a file that exists.
type Job struct {
	Op      Op
	File    string
	Access  Access
	Limits  Limits
	SQL     string
	Params  Params
	Table   string
	Decimal string    // for Load: ".", "," or "" to tell from the file
	Input   io.Reader `json:"-"`
}

// Refusal is why a job failed and changed nothing. Its text may quote the SQL and the data.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Runner runs jobs, a few at a time.
type Runner struct{ slots *semaphore.Weighted }

// NewRunner returns a Runner.
func NewRunner() *Runner { return &Runner{semaphore.NewWeighted(3)} }

// Run does a job, and writes what it gives to out.
func (r *Runner) Run(ctx context.Context, job Job, out io.Writer) error {
	if job.Op != Query && job.Op != Describe {
		job.Limits.Time = max(job.Limits.Time, bulkTime)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	request, err := json.Marshal(job)
	if err != nil {
		return err
	}
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.slots.Release(1)

	var complaint strings.Builder
	child := exec.CommandContext(ctx, self)
	child.Env = []string{childMarker + "=1"} // and no secret
	child.Stdin, child.Stdout, child.Stderr = bytes.NewReader(request), out, &complaint
	if job.Input != nil {
		child.Stdin = io.MultiReader(child.Stdin, job.Input)
	}
	switch err := child.Run(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case child.ProcessState.ExitCode() == exitRefused:
		return Refusal(complaint.String())
	case child.ProcessState.ExitCode() == exitLate:
		return chat.Problemf(chat.ErrTooLarge, "The SQL was stopped after %s (databases.time), and nothing was changed. Give a recursive query an end, join on keys, or add an index.", job.Limits.Time)
	default:
		return fmt.Errorf("run the database engine: %w: %.300s", err, complaint.String())
	}
}

// Ask runs a job that gives JSON.
func Ask[T any](ctx context.Context, r *Runner, job Job) (reply T, err error) {
	var out bytes.Buffer
	if err := r.Run(ctx, job, &out); err != nil {
		return reply, err
	}
	return reply, decodeExactly(&out, &reply)
}

func decodeExactly(r io.Reader, v any) error {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	return decoder.Decode(v)
}

// Params are the values of a script's placeholders. Long numbers keep all their digits.
type Params []any

// UnmarshalJSON implements json.Unmarshaler.
func (p *Params) UnmarshalJSON(data []byte) error {
	return decodeExactly(bytes.NewReader(data), (*[]any)(p))
}

// values returns p as SQL values. A list or object is bound as its JSON.
func (p Params) values() []any {
	values := make([]any, len(p))
	for i, v := range p {
		switch v := v.(type) {
		case json.Number:
			var err error
			if values[i], err = v.Int64(); err != nil {
				values[i], _ = v.Float64() // out of range, it is infinite
			}
		case []any, map[string]any:
			text, _ := json.Marshal(v) // it came from JSON
			values[i] = string(text)
		default:
			values[i] = v
		}
	}
	return values
}

// Quote makes any text a name in SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
