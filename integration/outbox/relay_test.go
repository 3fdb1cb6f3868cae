package outbox

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/outbox"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestDelaysCountFromTheDatabasesClock(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.New(t)
		s := openShop(t, db, env.Client)
		earliest := time.Now().Add(time.Hour)
		te.OK(t, s.Offer(env.Ctx, db, "a", "a", time.Hour))
		latest := time.Now().Add(time.Hour + time.Millisecond)

		ended := make(chan error)
		go func() { ended <- s.Run(env.Ctx) }()
		env.Await("it is sent", func() bool { return total(env).Sent == 1 })
		if due := te.Found(s.queue.LookupKey(env.Ctx, "a")).Due; due.Before(earliest) || due.After(latest) {
			t.Errorf("due at %v, want from %v to %v", due, earliest, latest)
		}
		te.OK(t, s.queue.Close())
		te.Fails(t, <-ended, rdelay.ErrClosed)
	})
}

func TestAnOpenTransactionHoldsUpNoOther(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		if db.dialect == outbox.SQLite {
			t.Skip("SQLite has one writer at a time")
		}
		env := te.New(t)
		s := openShop(t, db, env.Client)
		te.OK(t, s.Offer(env.Ctx, db, "locked", "locked", time.Hour))
		slow := te.Must(db.BeginTx(env.Ctx, nil))
		te.OK(t, errors.Join(s.Cancel(env.Ctx, slow, "locked"), s.Offer(env.Ctx, slow, "slow", "slow", time.Hour)))
		te.OK(t, s.Offer(env.Ctx, db, "quick", "quick", time.Hour))
		background(t, s.Run)
		env.Await("the later commit is sent", func() bool { return slices.Equal(s.pending(), []string{"quick"}) })
		te.OK(t, slow.Commit())
		env.Await("the earlier offer follows", func() bool { return slices.Equal(s.pending(), []string{"quick", "slow"}) })
		te.OK(t, total(env).Err)
	})
}

func TestALostReplyDoublesNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.NewProxied(t)
		s := openShop(t, db, env.Client)
		background(t, s.Run)
		te.OK(t, s.Offer(env.Ctx, db, "first", "first", 0)) // it loads the script
		te.Equal(t, "taken", te.Must(s.queue.Take(env.Ctx)), "first")

		dropped := env.Proxy.DropReply(func(c faultproxy.Command) bool { return slices.Contains(c, "replace") })
		te.OK(t, s.Offer(env.Ctx, db, "a", "a", 0))
		te.Receive(env.Ctx, t, dropped)
		te.Equal(t, "taken", te.Must(s.queue.Take(env.Ctx)), "a")
		te.OK(t, s.Offer(env.Ctx, db, "b", "b", 0))
		te.Equal(t, "taken next", te.Must(s.queue.Take(env.Ctx)), "b")
		te.Fails(t, total(env).Err, rdelay.ErrOutcomeUnknown)
	})
}

func TestAReplaySendsTheEarliestFirstAndIsCounted(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		const rows, overdue = 1100, 10 // over a batch
		env := te.New(t)
		s := openShop(t, db, env.Client, delayed.WithoutTransfer())
		db.commit(t, func(tx *sql.Tx) (err error) {
			for i := rows - 1; i >= 0; i-- {
				due := time.Now().Add(time.Duration(i-overdue)*time.Hour + time.Hour/2)
				err = errors.Join(err, s.OfferAt(env.Ctx, tx, fmt.Sprint(i), fmt.Sprint(i), due))
			}
			return err
		})
		background(t, s.Run)
		env.Await("all are sent", func() bool { return total(env).Sent == rows })
		te.OK(t, env.Redis.FlushAll(env.Ctx).Err())
		env.Await("all are sent again", func() bool { return total(env).Sent == 2*rows && total(env).Lag == 0 })
		te.Equal(t, "the events", total(env), rdelay.OutboxEvent{Sent: 2 * rows, Replayed: rows, Overdue: overdue, Losses: 1})
		te.Equal(t, "pending", te.Must(s.queue.Len(env.Ctx)), rows)
		te.Equal(t, "the first offered", te.Found(s.queue.PeekPending(env.Ctx)).Value, "0")
	})
}
