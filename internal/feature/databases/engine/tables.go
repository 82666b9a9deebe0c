package engine

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// Table describes a table or a view.
type Table struct {
	Name string `json:"name"`
	View bool   `json:"view"`
	SQL  string `json:"sql" doc:"The statements that made it, its indexes and its triggers."`
	Rows int64  `json:"rows" doc:"Views are not counted, and have 0."`
}

func (s *session) describe(ctx context.Context) ([]Table, error) {
	tables := []Table{}
	err := s.scan(ctx, `SELECT name, type = 'view', (SELECT group_concat(sql, ';' || char(10) ORDER BY rowid) FROM sqlite_schema WHERE tbl_name = t.name COLLATE NOCASE)
		FROM sqlite_schema t WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`, nil, func([]string) {}, func(row []any) bool {
		tables = append(tables, Table{Name: fmt.Sprint(row[0]), View: row[1] == int64(1), SQL: fmt.Sprint(row[2])})
		return true
	})
	for i, t := range tables {
		if err == nil && !t.View {
			err = s.conn.QueryRowContext(ctx, "SELECT count(*) FROM "+Quote(t.Name)).Scan(&tables[i].Rows)
		}
	}
	return tables, err
}

func (s *session) writeCSV(ctx context.Context, out io.Writer) error {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil { // without it, Excel misreads accents
		return err
	}
	w := csv.NewWriter(out)
	var cells []string
	left := 4 * int64(s.Limits.Size) // a view can be endless
	err := s.scan(ctx, "SELECT * FROM "+Quote(s.Table), nil, func(columns []string) {
		for _, name := range columns {
			cells = append(cells, cell(name))
		}
		_ = w.Write(cells) // w keeps its error
	}, func(row []any) bool {
		for i, v := range row {
			cells[i] = cell(v)
			left -= int64(len(cells[i]) + 1)
		}
		return w.Write(cells) == nil && left > 0
	})
	if w.Flush(); err != nil {
		return err
	}
	if left <= 0 {
		return Refusal("The view is too large to download. Give it a LIMIT.")
	}
	return w.Error()
}

// cell writes a value so that a spreadsheet takes no text for a formula.
func cell(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case string:
		return defuse(v)
	}
	return fmt.Sprint(forJSON(value))
}

// defuse puts an apostrophe before whatever could start a formula: at the start
// of the text, and after a character at which a spreadsheet that expects another
// separator would begin a new cell.
func defuse(text string) string {
	const starters = "=+-@＝＋－＠"
	if !strings.ContainsAny(text, starters) {
		return text
	}
	var out strings.Builder
	begins := true
	for _, r := range text {
		if begins && strings.ContainsRune(starters, r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		begins = strings.ContainsRune(";\t\r\n", r) || begins && (r == ' ' || r == '"')
	}
	return out.String()
}

func (s *session) copy(ctx context.Context, out io.Writer) error {
	// The first read takes the lock that keeps writers out.
	if _, err := s.conn.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil {
		return err
	}
	file, err := os.Open(s.File)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}
