// Package storetest opens empty stores for tests, on each database that Hearth supports.
package storetest

import (
	"log/slog"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"hearth/chat"
	"hearth/internal/needtest"
	"hearth/internal/store"
)

// Each runs test on SQLite, and on the PostgreSQL server that HEARTH_TEST_POSTGRES names.
func Each(t *testing.T, test func(t *testing.T, db *store.DB)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns an empty embedded store.
func SQLite(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler))
	return closing(t, db, err)
}

// Postgres returns an empty store in a schema of its own. With no server it skips the test, or in CI fails it.
func Postgres(t testing.TB) *store.DB {
	t.Helper()
	address := os.Getenv("HEARTH_TEST_POSTGRES")
	if address == "" {
		needtest.Missing(t, "a PostgreSQL URL in HEARTH_TEST_POSTGRES")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + chat.NewID()
	config.RuntimeParams["search_path"] = schema
	admin := stdlib.OpenDB(*config)
	if _, err := admin.Exec("CREATE SCHEMA " + schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer admin.Close()
		if _, err := admin.Exec("DROP SCHEMA " + schema + " CASCADE"); err != nil {
			t.Error(err)
		}
	})
	db, err := store.OpenPostgres(t.Context(), stdlib.OpenDB(*config), t.TempDir(), slog.New(slog.DiscardHandler))
	return closing(t, db, err)
}

func closing(t testing.TB, db *store.DB, err error) *store.DB {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
