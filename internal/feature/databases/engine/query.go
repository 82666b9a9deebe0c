package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
)

// maxReply is roughly the most bytes of values in one Outcome.
const maxReply = 2 << 20

// Rows is what one statement returned.
type Rows struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows" doc:"Each value is null, a number or text. A blob is text like x'00ff', and a number that JavaScript would round is text too."`
	More    bool     `json:"more" doc:"There are further rows, which did not fit the reply."`
}

// Outcome is what a script did.
type Outcome struct {
	Results []Rows `json:"results" doc:"One for each statement that returns columns."`
	Changed int64  `json:"changed" doc:"How many rows were added, changed or removed."`
}

func (s *session) query(ctx context.Context) (Outcome, error) {
	out := Outcome{Results: []Rows{}}
	statements, params := split(s.SQL)
	switch {
	case len(statements) == 0:
		return out, Refusal("There is no statement to run.")
	case strings.Contains(s.SQL, "\x00"):
		return out, Refusal("The SQL has a NUL character. Pass such text as a parameter.")
	case params != len(s.Params):
		return out, refusef("The SQL has %d placeholders and params has %d values. Write each placeholder as ?, and give the values in order.", params, len(s.Params))
	}
	values, rowsLeft, bytesLeft := s.Params.values(), s.Limits.Rows, maxReply
	for i, each := range statements {
		if each.words[0] == "VACUUM" {
			return out, Refusal("VACUUM is not allowed. Freed space is used again without it.")
		}
		result := Rows{Rows: [][]any{}}
		err := s.scan(ctx, each.text, values, func(columns []string) { result.Columns = columns }, func(row []any) bool {
			if result.More = rowsLeft == 0 || bytesLeft <= 0; result.More {
				return false
			}
			shown := make([]any, len(row))
			for x, v := range row {
				shown[x] = forJSON(v)
				text, _ := shown[x].(string)
				bytesLeft -= 8 + len(text)
			}
			// One row can have many columns, each as large as a value may be.
			if result.More = bytesLeft < -maxReply-2*int(s.Limits.Value); !result.More {
				result.Rows, rowsLeft = append(result.Rows, shown), rowsLeft-1
			}
			return !result.More
		})
		if err != nil {
			if err, s.denied = s.explain(err), ""; len(statements) > 1 {
				err = refusef("Statement %d of %d failed, so none took effect: %v", i+1, len(statements), err)
			}
			return out, err
		}
		if len(result.Columns) > 0 {
			out.Results = append(out.Results, result)
		}
	}
	return out, s.conn.QueryRowContext(ctx, "SELECT total_changes()").Scan(&out.Changed)
}

// scan runs one statement, and hands over its rows until each says stop. They share one slice.
func (s *session) scan(ctx context.Context, query string, args []any, head func([]string), each func([]any) bool) error {
	query, columns, err := s.keepDates(query)
	if err != nil {
		return err
	}
	rows, err := s.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	head(columns)
	row, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		targets[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if !each(row) {
			break
		}
	}
	return errors.Join(rows.Close(), rows.Err())
}

// keepDates returns the names of a statement's columns, and the statement in a
// form that gives text as it is stored. The driver parses the text of a column
// declared as a date, and an expression has no declared type.
func (s *session) keepDates(query string) (kept string, names []string, err error) {
	kept = query
	err = s.conn.Raw(func(c any) error {
		inspect := c.(interface {
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		}).ColumnInfo
		columns, err := inspect(query)
		var aliases []string
		dated := false
		for i, column := range columns {
			names, aliases = append(names, column.Name), append(aliases, fmt.Sprint("c", i))
			dated = dated || slices.Contains([]string{"DATE", "DATETIME", "TIMESTAMP"}, strings.ToUpper(column.DeclType))
		}
		if dated {
			wrapped := fmt.Sprintf("WITH hearth_rows(%s) AS (%s\n) SELECT +%s FROM hearth_rows", strings.Join(aliases, ","), query, strings.Join(aliases, ",+"))
			if _, err := inspect(wrapped); err == nil { // a write with RETURNING cannot be wrapped
				kept = wrapped
			}
		}
		return err
	})
	return kept, names, err
}

// forJSON returns a value in a form that any reader of JSON gets whole.
func forJSON(value any) any {
	switch v := value.(type) {
	case int64:
		if v > 1<<53 || v < -1<<53 {
			return fmt.Sprint(v)
		}
	case float64:
		if math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	case time.Time:
		return strings.TrimSuffix(strings.TrimSuffix(v.Format("2006-01-02 15:04:05.999999999Z07:00"), "Z"), " 00:00:00")
	}
	return value
}
