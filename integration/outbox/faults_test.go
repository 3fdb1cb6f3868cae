//go:build integration

package outbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/outbox"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestRowsWaitWhileRedisIsFullOrDown(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.NewProxied(t)
		s := openShop(t, db, env.Client)
		te.Must(s.queue.Offer(env.Ctx, "paid", time.Hour, delayed.WithKey("paid")))
		te.OK(t, env.Redis.ConfigSet(env.Ctx, "maxmemory", "1").Err())
		background(t, s.Run)
		te.OK(t, s.Offer(env.Ctx, db, "a", "a", time.Hour))
		env.Await("the relay says that Redis is full", func() bool { return errors.Is(total(env).Err, rdelay.ErrOutOfMemory) && total(env).Lag > 0 })

		te.OK(t, s.Cancel(env.Ctx, db, "paid"))
		env.Await("a later cancel passes the offer", func() bool { return s.pending() == nil })

		env.Proxy.Refuse(faultproxy.All)
		env.Proxy.Cut(faultproxy.All)
		te.OK(t, errors.Join(env.Redis.ConfigSet(env.Ctx, "maxmemory", "0").Err(), s.Offer(env.Ctx, db, "b", "b", time.Hour)))
		lag := total(env).Lag
		env.Await("the lag grows", func() bool { return total(env).Lag > lag+time.Second })
		env.Proxy.Admit()
		env.Await("both are sent", func() bool { return slices.Equal(s.pending(), []string{"a", "b"}) && total(env).Lag == 0 })
		te.Equal(t, "losses", total(env).Losses, 0)
	})
}

// autocommit connects to a database, and refuses transactions.
type autocommit struct{ database }

type autocommitConn struct{ driver.Conn }

func (a autocommit) Connect(context.Context) (driver.Conn, error) {
	conn, err := a.Driver().Open(a.dsn)
	return autocommitConn{conn}, err
}

func (autocommitConn) Begin() (driver.Tx, error) { return nil, errors.ErrUnsupported }

// A transaction would keep its locks while the relay's process is frozen.
func TestTheRelayHoldsNoTransactionNorAConnectionWhileRedisHangs(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.New(t)
		db.DB = sql.OpenDB(autocommit{db})
		t.Cleanup(func() { db.Close() })
		db.SetMaxOpenConns(1)
		s := openShop(t, db, env.NewClient(env.Connect(&redis.Options{Addr: env.Redis.Options().Addr, ReadTimeout: time.Hour})))
		background(t, s.Run)
		te.OK(t, s.Offer(env.Ctx, db, "a", "first", time.Hour))
		env.Await("the relay works", func() bool { return total(env).Sent == 1 || total(env).Err != nil })
		te.OK(t, total(env).Err)

		te.OK(t, env.Redis.Do(env.Ctx, "client", "pause", time.Hour.Milliseconds(), "write").Err()) // reads go on
		te.OK(t, s.Offer(env.Ctx, db, "a", "second", time.Hour))
		env.Await("the relay waits with a batch", func() bool {
			var unsent int
			te.OK(t, db.QueryRowContext(env.Ctx, `SELECT count(*) FROM rdelay_outbox WHERE batch = 0`).Scan(&unsent))
			return unsent == 0
		})
		te.OK(t, errors.Join(s.Cancel(env.Ctx, db, "a"), s.Offer(env.Ctx, db, "b", "b", time.Hour)))
		te.OK(t, env.Redis.ClientUnpause(env.Ctx).Err())
		env.Await("they are sent", func() bool { return slices.Equal(s.pending(), []string{"b"}) })
	})
}

func TestARowThatRedisRefusesHoldsUpNoOther(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.New(t)
		s := openShop(t, db, env.Client)
		te.OK(t, env.Redis.ConfigSet(env.Ctx, "proto-max-bulk-len", "1mb").Err())
		te.OK(t, errors.Join(s.Offer(env.Ctx, db, "a", "a", time.Hour), s.Offer(env.Ctx, db, "large", strings.Repeat("x", 2<<20), 2*time.Hour),
			s.Offer(env.Ctx, db, "b", "b", 3*time.Hour)))
		ctx, stop := context.WithCancel(env.Ctx)
		ended := make(chan error)
		go func() { ended <- s.Run(ctx) }()
		env.AwaitLog(`bytes of the key \"large\"`)
		env.Await("the others are sent", func() bool { return slices.Equal(s.pending(), []string{"a", "b"}) && total(env).Lag > 0 })
		stop()
		te.OK(t, <-ended)

		te.OK(t, env.Redis.ConfigSet(env.Ctx, "proto-max-bulk-len", "512mb").Err())
		background(t, openShop(t, db, env.Client).Run)
		env.Await("it is sent after all", func() bool { return te.Must(s.queue.Len(env.Ctx)) == 3 })
	})
}

func TestTheDocumentedACLIsEnough(t *testing.T) {
	t.Parallel()
	env, db := te.New(t), newSQLite(t)
	db.run(t, outbox.SQLite.Schema())
	var acl []any
	for word := range strings.FieldsSeq(regexp.MustCompile(`ACL SETUSER rdelay on .*`).FindString(string(te.Must(os.ReadFile("../../docs/operations.md"))))) {
		acl = append(acl, word)
	}
	te.OK(t, env.Redis.Do(env.Ctx, acl...).Err())
	s := openShop(t, db, env.NewClient(env.Connect(&redis.Options{Addr: env.Redis.Options().Addr, Username: "rdelay", Password: "PASSWORD"})))
	background(t, te.Must(outbox.Open(env.Ctx, db.DB, db.dialect, s.queue, outbox.WithRetention(time.Second))).Run)
	te.OK(t, errors.Join(s.Cancel(env.Ctx, db, "a"), s.Offer(env.Ctx, db, "b", "b", 0)))
	te.Equal(t, "taken", te.Must(s.queue.Take(env.Ctx)), "b")
	env.Await("the rows are deleted", func() bool { return db.rows(t) == 0 })
	te.OK(t, total(env).Err)
}

func TestTwoRelaysSendARefusedRowOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		env := te.NewProxied(t)
		slowDB := connect(t, db.dialect, db.driver, db.dsn)
		slowDB.SetMaxOpenConns(1)
		slow := openShop(t, slowDB, env.Client)
		other := openShop(t, db, env.NewClient(env.Connect(&redis.Options{Addr: env.Redis.Options().Addr})))
		te.OK(t, other.Offer(env.Ctx, db, "a", "a", 0))
		te.OK(t, env.Redis.ConfigSet(env.Ctx, "maxmemory", "1").Err())

		// The slow relay stalls between Redis's refusal and its next statement.
		stalled, hasStalled := make(chan *sql.Conn, 1), false
		isRelay, isProgress, refused := faultproxy.Runs("relay"), faultproxy.Runs("progress"), false
		env.Proxy.DropReply(func(c faultproxy.Command) bool {
			if refused = refused || isRelay(c); refused && isProgress(c) && !hasStalled {
				conn, _ := slowDB.Conn(env.Ctx)
				hasStalled = true
				stalled <- conn
			}
			return false
		})
		background(t, slow.Run)
		conn := te.Receive(env.Ctx, t, stalled)
		te.OK(t, env.Redis.ConfigSet(env.Ctx, "maxmemory", "0").Err())
		background(t, other.Run)
		te.Equal(t, "taken", te.Must(other.queue.Take(env.Ctx)), "a")

		te.OK(t, conn.Close())
		env.AwaitLog(`bytes of the key \"a\"`)
		te.OK(t, other.Offer(env.Ctx, db, "b", "b", time.Second))
		te.Equal(t, "taken next", te.Must(other.queue.Take(env.Ctx)), "b")
	})
}
