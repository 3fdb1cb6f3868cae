package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	_ "modernc.org/sqlite" // the "sqlite" driver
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
CREATE INDEX IF NOT EXISTS orders_by_status ON orders (status, id);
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
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Create adds an unpaid order, or returns the one that has the ID already.
func (s *Store) Create(ctx context.Context, id string, deadline time.Time) (Order, error) {
	_, err := s.db.ExecContext(ctx, `INSERT INTO orders VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, id, Unpaid, deadline.UnixMilli())
	if err != nil {
		return Order{}, err
	}
	return s.Get(ctx, id)
}

// Get returns an order.
func (s *Store) Get(ctx context.Context, id string) (Order, error) {
	order, err := scanOrder(s.db.QueryRowContext(ctx, `SELECT id, status, deadline_ms FROM orders WHERE id = ?`, id).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return Order{}, ErrNoOrder
	}
	return order, err
}

// Settle gives an order a status if it is unpaid, and returns it as it then stands.
// Only the call that changes it writes an event, in the same transaction.
func (s *Store) Settle(ctx context.Context, id string, status Status) (Order, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return Order{}, err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit, harmlessly

	result, err := tx.ExecContext(ctx, `UPDATE orders SET status = ? WHERE id = ? AND status = ?`, status, id, Unpaid)
	if err != nil {
		return Order{}, err
	}
	changed, err := result.RowsAffected()
	if changed > 0 {
		_, err = tx.ExecContext(ctx, `INSERT INTO events VALUES (?, ?)`, id, status)
	}
	if err != nil {
		return Order{}, err
	}
	if err := tx.Commit(); err != nil {
		return Order{}, err
	}
	return s.Get(ctx, id)
}

// Unpaid returns a page of unpaid orders, by ID, from after the given one.
func (s *Store) Unpaid(ctx context.Context, after string, limit int) ([]Order, error) {
	rows, err := s.db.QueryContext(ctx,
		`SELECT id, status, deadline_ms FROM orders WHERE status = ? AND id > ? ORDER BY id LIMIT ?`, Unpaid, after, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var orders []Order
	for rows.Next() {
		order, err := scanOrder(rows.Scan)
		if err != nil {
			return nil, err
		}
		orders = append(orders, order)
	}
	return orders, rows.Err()
}

func scanOrder(scan func(...any) error) (Order, error) {
	var order Order
	var deadline int64
	err := scan(&order.ID, &order.Status, &deadline)
	order.Deadline = time.UnixMilli(deadline).UTC()
	return order, err
}
