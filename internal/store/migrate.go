package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"hearth/chat"
)

// Migrate brings one part's tables up to date from the files
// migrations/NNN_name.sql in fsys. Each part counts its own versions. A file
// is plain SQL for both databases, in which {{serial}} is the type of a
// primary key that counts up and is never reused. Data that a newer Hearth
// wrote is refused untouched.
func (db *DB) Migrate(ctx context.Context, part string, fsys fs.FS) error {
	if err := db.migrate(ctx, part, fsys); err != nil {
		return fmt.Errorf("migrate %s: %w", part, explain(err))
	}
	return nil
}

func (db *DB) migrate(ctx context.Context, part string, fsys fs.FS) error {
	dialect, serial := goose.DialectPostgres, "BIGSERIAL PRIMARY KEY"
	if db.embedded {
		dialect, serial = goose.DialectSQLite3, "INTEGER PRIMARY KEY AUTOINCREMENT"
	}
	names, err := fs.Glob(fsys, "migrations/*.sql")
	if err != nil {
		return err
	}
	var steps []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return err
		}
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			text, err := fs.ReadFile(fsys, name)
			if err == nil {
				_, err = tx.ExecContext(ctx, strings.ReplaceAll(string(text), "{{serial}}", serial))
			}
			return err
		}}, nil))
	}
	// The usual start has nothing to do, and goose takes four queries to find that out.
	var current int64
	if db.pool.QueryRowContext(ctx, "SELECT MAX(version_id) FROM version_"+part).Scan(&current) == nil && len(steps) > 0 && current == steps[len(steps)-1].Version {
		return nil
	}
	provider, err := goose.NewProvider(dialect, db.pool, nil,
		goose.WithGoMigrations(steps...), goose.WithTableName("version_"+part), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	switch current, target, err := provider.GetVersions(ctx); {
	case err != nil || current == target:
		return err
	case current > target:
		return chat.Problemf(chat.ErrConflict, "this data was written by a newer Hearth (version %d, and this one knows %d); install that version or a later one", current, target)
	}
	_, err = provider.Up(ctx)
	return err
}
