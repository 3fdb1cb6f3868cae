//go:build integration

package outbox

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	"github.com/rdelay/rdelay/delayed/outbox"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var errOutOfStock = errors.New("out of stock")

// pgxTx makes pgx's own transaction an outbox.Tx.
type pgxTx struct{ pgx.Tx }

func (tx pgxTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	_, err := tx.Exec(ctx, query, args...)
	return nil, err
}

func TestWithPgx(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), delayedtest.NewServer(t)
	pool := te.Must(pgxpool.New(ctx, newPostgres(t).dsn))
	defer pool.Close()
	te.Must(pool.Exec(ctx, outbox.Postgres.Schema()+`CREATE TABLE orders (id TEXT PRIMARY KEY)`))
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	box := te.Must(outbox.Open(ctx, db, outbox.Postgres, delayedtest.Open(server, queueName, compat.String())))

	place := func(id string, failure error) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, `INSERT INTO orders VALUES ($1)`, id); err != nil {
				return err
			}
			if err := box.Offer(ctx, pgxTx{tx}, id, id, 30*time.Minute); err != nil {
				return err
			}
			return failure
		})
	}
	te.OK(t, place("order-1", nil))
	te.Fails(t, place("order-2", errOutOfStock), errOutOfStock)
	server.Advance(30 * time.Minute)
	te.Equal(t, "ready", ready(t, server), "order-1")
}

func TestWithGORM(t *testing.T) {
	t.Parallel()
	type Order struct{ ID string }
	ctx, server := t.Context(), delayedtest.NewServer(t)
	orm := te.Must(gorm.Open(gormpostgres.New(gormpostgres.Config{Conn: newPostgres(t).DB})))
	te.OK(t, errors.Join(orm.AutoMigrate(&Order{}), orm.Exec(outbox.Postgres.Schema()).Error))
	box := te.Must(outbox.Open(ctx, te.Must(orm.DB()), outbox.Postgres, delayedtest.Open(server, queueName, compat.String())))

	place := func(id string, failure error) error {
		return orm.Transaction(func(tx *gorm.DB) error {
			if err := tx.Create(&Order{ID: id}).Error; err != nil {
				return err
			}
			if err := box.Offer(ctx, tx.Statement.ConnPool, id, id, 30*time.Minute); err != nil {
				return err
			}
			return failure
		})
	}
	te.OK(t, place("order-1", nil))
	te.Fails(t, place("order-2", errOutOfStock), errOutOfStock)
	server.Advance(30 * time.Minute)
	te.Equal(t, "ready", ready(t, server), "order-1")
}
