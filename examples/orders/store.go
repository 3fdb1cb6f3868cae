package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/rdelay/rdelay/delayed/outbox"
)

// ErrNoOrder means that no order has the ID.
var ErrNoOrder = errors.New("no such order")

// Status is where an order stands. It leaves Unpaid once, and for good.
type Status string

// The statuses.
const (
	Unpaid Status = "unpaid"
	Paid   Status = "paid"
	Closed Status = "closed"
)

// Order is a purchase that must be paid by its deadline.
type Order struct {
	ID       string    `json:"id"`
	Status   Status    `json:"status"`
	Deadline time.Time `json:"deadline"`
}

// events stands for whatever must happen exactly once when an order is settled, such
// as returning its goods to stock or queueing an email.
const schema = `
CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, status TEXT NOT NULL, deadline_ms INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS events (order_id TEXT NOT NULL, status TEXT NOT NULL);
`

// Store keeps orders in SQLite.
type Store struct{ db *sql.DB }

// OpenStore opens the database, and creates it if need be.
func OpenStore(ctx context.Context, path string) (*Store, error) {
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(WAL)&_pragma=busy_timeout(5000)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer at a time
	if _, err := db.ExecContext(ctx, schema+outbox.SQLite.Schema()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Create adds an unpaid order, or returns the one that has the ID already. If it adds one,
// it calls then in the same transaction.
func (s *Store) Create(ctx context.Context, id string, deadline time.Time, then func(*sql.Tx) error) (Order, error) {
	return s.change(ctx, id, then, `INSERT INTO orders VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, id, Unpaid, deadline.UnixMilli())
}

// Settle gives an order a status if it is unpaid, and returns it as it then stands. Only
// the call that changes it writes an event and calls then, in the same transaction.
func (s *Store) Settle(ctx context.Context, id string, status Status, then func(*sql.Tx) error) (Order, error) {
	return s.change(ctx, id, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO events VALUES (?, ?)`, id, status); err != nil {
			return err
		}
		return then(tx)
	}, `UPDATE orders SET status = ? WHERE id = ? AND status = ?`, status, id, Unpaid)
}

// change runs a statement on an order and, if that changed it, then.
func (s *Store) change(ctx context.Context, id string, then func(*sql.Tx) error, statement string, args ...any) (Order, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return Order{}, err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit, harmlessly

	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return Order{}, err
	}
	changed, err := result.RowsAffected()
	if changed > 0 {
		err = then(tx)
	}
	if err != nil {
		return Order{}, err
	}
	if err := tx.Commit(); err != nil {
		return Order{}, err
	}
	return s.Get(ctx, id)
}

// Get returns an order.
func (s *Store) Get(ctx context.Context, id string) (Order, error) {
	order := Order{ID: id}
	var deadline int64
	err := s.db.QueryRowContext(ctx, `SELECT status, deadline_ms FROM orders WHERE id = ?`, id).Scan(&order.Status, &deadline)
	if errors.Is(err, sql.ErrNoRows) {
		return Order{}, ErrNoOrder
	}
	order.Deadline = time.UnixMilli(deadline).UTC()
	return order, err
}
