package engine

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/libc"
	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// childMarker is the environment variable that makes this program do one job.
const childMarker = "HEARTH_RUN_SQL"

// How a child ends, other than well or by a crash.
const (
	exitRefused = 10 + iota // with the reason on standard error
	exitLate
)

const pageSize = 4096

// The check is in init so that any program that links this package, a test or
// a user of the library, can be its own engine.
func init() {
	if os.Getenv(childMarker) == "" {
		return
	}
	if err := runChild(context.Background(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "%.2000s", err)
		os.Exit(exitRefused)
	}
	os.Exit(0)
}

// session is a job's connection. The end of the process closes it, and undoes what is not committed.
type session struct {
	Job
	conn *sql.Conn
	// denied is why the authorizer last said no.
	denied string
	// overwrote says that a row was changed or removed.
	overwrote bool
}

func runChild(ctx context.Context, in io.Reader, out io.Writer) error {
	s, decoder := new(session), json.NewDecoder(in)
	if err := decoder.Decode(&s.Job); err != nil {
		return err
	}
	s.Input = io.MultiReader(decoder.Buffered(), in)
	// The child keeps its own time, as its parent may be gone.
	clock := time.AfterFunc(s.Limits.Time, func() { os.Exit(exitLate) })
	if err := s.open(ctx); err != nil {
		return s.explain(err)
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	reply, err := s.do(ctx, buffered)
	if err != nil {
		return s.explain(err)
	}
	if s.overwrote {
		return Refusal("A trigger or a conflict clause would change or remove rows that exist. If that is meant, call again with overwrite set to true.")
	}
	if !clock.Stop() {
		os.Exit(exitLate)
	}
	if err := s.authorize(nil); err != nil {
		return err
	}
	if _, err := s.conn.ExecContext(ctx, "COMMIT"); err != nil {
		return s.explain(err)
	}
	if reply != nil {
		err = json.NewEncoder(buffered).Encode(reply)
	}
	return errors.Join(err, buffered.Flush())
}

func (s *session) do(ctx context.Context, out io.Writer) (reply any, err error) {
	switch s.Op {
	case Query:
		return s.query(ctx)
	case Describe:
		return s.describe(ctx)
	case Load:
		return s.load(ctx)
	case CSV:
		return nil, s.writeCSV(ctx, out)
	}
	return nil, s.copy(ctx, out)
}

// limitMemory must come before any other use of SQLite, which is built not to count its memory.
func limitMemory(bytes int64) error {
	tls := libc.NewTLS()
	defer tls.Close()
	on := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, on)
	if code := lib.Xsqlite3_config(tls, lib.SQLITE_CONFIG_MEMSTATUS, on); code != lib.SQLITE_OK {
		return fmt.Errorf("limit the memory of SQLite: code %d", code)
	}
	lib.Xsqlite3_hard_heap_limit64(tls, bytes)
	return nil
}

func (s *session) open(ctx context.Context) error {
	if err := limitMemory(int64(s.Limits.Memory)); err != nil {
		return err
	}
	// A reader too opens the file for writing, or it could not roll back a killed write.
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.File), RawQuery: url.Values{
		"mode": {"rw"}, "_defensive": {"1"}, "_dqs": {"0"}, "_query_only": {fmt.Sprint(s.Access == Read)},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", s.Limits.Time.Milliseconds()/2), fmt.Sprintf("max_page_count(%d)", s.Limits.Size/pageSize),
			"foreign_keys(on)", "secure_delete(on)", "trusted_schema(off)",
			"temp_store(memory)", // so that sorts and temporary tables count against the limit, and fill no disk
		},
	}.Encode()}
	pool, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return err
	}
	if s.conn, err = pool.Conn(ctx); err != nil {
		return err
	}
	for id, limit := range map[int]int{lib.SQLITE_LIMIT_ATTACHED: 0, lib.SQLITE_LIMIT_LENGTH: int(min(s.Limits.Value, 1e9))} {
		if _, err := sqlite.Limit(s.conn, id, limit); err != nil {
			return err
		}
	}
	begin := "BEGIN IMMEDIATE"
	if s.Access == Read {
		begin = "BEGIN"
	}
	if _, err := s.conn.ExecContext(ctx, begin); err != nil {
		return err
	}
	if s.Access == Add {
		_ = s.conn.Raw(func(c any) error { // only this hook sees the rows that ON CONFLICT REPLACE removes
			c.(sqlite.HookRegisterer).RegisterPreUpdateHook(func(change sqlite.SQLitePreUpdateData) {
				s.overwrote = s.overwrote || change.Op != lib.SQLITE_INSERT && change.DatabaseName == "main"
			})
			return nil
		})
	}
	return s.authorize(func(action sqlite.AuthorizerActionCode, first, second, _, _ string) sqlite.AuthorizerReturnCode {
		if why := s.objection(action, strings.ToLower(first), strings.ToLower(second)); why != "" {
			s.denied = why
			return sqlite.AuthorizerDeny
		}
		return sqlite.AuthorizerOK
	})
}

func (s *session) authorize(fn sqlite.AuthorizerFn) error {
	return s.conn.Raw(func(c any) error { return c.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(fn) })
}

// objection says why a step of a statement is not allowed, if it is not.
func (s *session) objection(action sqlite.AuthorizerActionCode, first, second string) string {
	switch action {
	case sqlite.AuthAttach, sqlite.AuthDetach:
		return "A call reaches one database only, so ATTACH is not allowed."
	case sqlite.AuthTransaction:
		return "Each call is one transaction already. Leave out BEGIN, COMMIT and ROLLBACK."
	case sqlite.AuthCreateVTable:
		return "Virtual tables are not allowed. Use an ordinary table, and LIKE to search it."
	case sqlite.AuthFunction:
		if second == "load_extension" {
			return "Extensions cannot be loaded."
		}
	case sqlite.AuthPragma:
		allowed := []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list", "foreign_key_check", "integrity_check", "quick_check"}
		if !slices.Contains(allowed, first) {
			return "Foreign keys are always on, and the only pragmas allowed are " + strings.Join(allowed, ", ") + "."
		}
	case sqlite.AuthDropTable, sqlite.AuthDropView, sqlite.AuthDropTrigger, sqlite.AuthCreateTrigger:
		if s.Access != Change {
			return "This may only read or add."
		}
	}
	return ""
}

// explain words an error of SQLite so that its reader can act on it.
func (s *session) explain(err error) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	switch {
	case s.denied != "":
		return Refusal(s.denied)
	case !ok:
		return err
	}
	switch e.Code() & 0xff {
	case lib.SQLITE_NOMEM:
		return refusef("It needs more than %s of memory (databases.memory). Give a recursive query an end, or sort and group fewer rows.", s.Limits.Memory)
	case lib.SQLITE_TOOBIG:
		return refusef("A value or row would be larger than %s (databases.value). Keep large things in files.", s.Limits.Value)
	case lib.SQLITE_FULL:
		return refusef("The database would be larger than %s (databases.size), or the disk is full. Delete rows or tables first.", s.Limits.Size)
	case lib.SQLITE_READONLY:
		return Refusal("This query may only read.")
	case lib.SQLITE_BUSY:
		return Refusal("Another call is using the database. Try again.")
	}
	text := strings.TrimSuffix(strings.Replace(err.Error(), "SQL logic error: ", "", 1), fmt.Sprintf(" (%d)", e.Code()))
	if strings.Contains(text, "no such table") || strings.Contains(text, "no such column") {
		text += ". describe_database lists the tables and columns"
	}
	return Refusal(text + ".")
}
