//go:build integration

package outbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/outbox"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var seed = flag.Uint64("seed", 1, "of the ledger test's transactions")

const (
	relayVariable = "RDELAY_TEST_RELAY"
	sharedKeys    = 40
)

type relayConfig struct {
	Dialect             outbox.Dialect
	Driver, DSN, Master string
	Sentinels           []string
}

// relayProcess runs until it is killed.
func relayProcess(text string) {
	var c relayConfig
	te.Must(0, json.Unmarshal([]byte(text), &c))
	ctx, db := context.Background(), te.Must(sql.Open(c.Driver, c.DSN))
	client := rdelay.NewClient(redis.NewFailoverClient(&redis.FailoverOptions{MasterName: c.Master, SentinelAddrs: c.Sentinels}))
	for ; ; time.Sleep(100 * time.Millisecond) {
		if queue, err := delayed.Open(ctx, client, queueName, compat.String()); err == nil {
			if box, err := outbox.Open(ctx, db, c.Dialect, queue); err == nil {
				panic(box.Run(ctx))
			}
		}
	}
}

// ledger is what was committed and what was delivered.
//
// Each transaction offers one item of its own that falls due at once, and offers or cancels
// some shared keys that fall due in an hour. For those the table truth, written in the
// same transaction, says which commit was the last.
type ledger struct {
	shop

	db database

	mu                   sync.Mutex
	committed, delivered map[string]int
	rolledBack           int
}

func (l *ledger) transact(ctx context.Context, random *rand.Rand, id string) error {
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	err = l.Offer(ctx, tx, id, id, time.Duration(random.IntN(100))*time.Millisecond)
	keys := random.Perm(sharedKeys)[:random.IntN(4)]
	slices.Sort(keys) // or the transactions would deadlock with each other
	for _, n := range keys {
		key, value := fmt.Sprint("shared-", n), ""
		if random.IntN(3) == 0 {
			err = errors.Join(err, l.Cancel(ctx, tx, key))
		} else {
			value = key + "-" + id
			err = errors.Join(err, l.Offer(ctx, tx, key, value, time.Hour))
		}
		err = errors.Join(err, te.ErrOf(tx.ExecContext(ctx, fmt.Sprintf(`UPDATE truth SET item = '%s' WHERE n = %d`, value, n))))
	}
	time.Sleep(time.Duration(random.IntN(5)) * time.Millisecond) // so that commits overtake each other
	commit, end := random.IntN(4) > 0, tx.Rollback
	if commit {
		end = tx.Commit
	}
	err = errors.Join(err, end())
	l.mu.Lock()
	defer l.mu.Unlock()
	if commit {
		l.committed[id]++
	} else {
		l.rolledBack++
	}
	return err
}

// write runs transactions while a fault happens, and for a while on either side of it.
func (l *ledger) write(round uint64, fault func()) {
	ctx, stop := context.WithCancel(l.tb.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	for writer := range uint64(4) {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(*seed, round<<8|writer))
			for i := 0; ctx.Err() == nil; i++ {
				if err := l.transact(context.WithoutCancel(ctx), random, fmt.Sprintf("%d.%d.%d", round, writer, i)); err != nil {
					l.tb.Errorf("a transaction failed: %v", err)
				}
				time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
			}
		})
	}
	l.awaitMore("deliveries", l.delivered)
	fault()
	l.awaitMore("commits", l.committed)
}

func (l *ledger) awaitMore(what string, counts map[string]int) {
	size := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(counts)
	}
	before := size()
	await(l.tb, "there are more "+what, func() bool { return size() >= before+25 })
}

// consume notes each item before it removes it, so that only the outbox can lose one.
func (l *ledger) consume(ctx context.Context, rdb *redis.Client) error {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		for _, value := range rdb.LRange(ctx, queueName, 0, 99).Val() {
			l.mu.Lock()
			l.delivered[value]++
			l.mu.Unlock()
			rdb.LRem(ctx, queueName, 1, value)
		}
	}
	return nil
}

// settle waits until Redis agrees with the ledger, and returns the number of doubles.
func (l *ledger) settle() (doubles int) {
	var want []string
	for n := range sharedKeys {
		var item string
		te.OK(l.tb, l.db.QueryRow(fmt.Sprint(`SELECT item FROM truth WHERE n = `, n)).Scan(&item))
		if item != "" {
			want = append(want, item)
		}
	}
	slices.Sort(want)
	await(l.tb, "every committed item is delivered", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		for id := range l.committed {
			if l.delivered[id] == 0 {
				return false
			}
		}
		return true
	})
	await(l.tb, "the last commit of each shared key is pending, and nothing else is left", func() bool {
		var pending []string
		for item := range l.queue.Pending(l.tb.Context()) {
			pending = append(pending, item.Value)
		}
		slices.Sort(pending)
		stats, err := l.queue.Stats(l.tb.Context())
		return err == nil && stats.Ready == 0 && slices.Equal(pending, want)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, times := range l.delivered {
		if l.committed[id] == 0 {
			l.tb.Errorf("%s was delivered, though it was rolled back or is not due", id)
		}
		doubles += times - 1
	}
	return doubles
}

func TestTheLedgerBalancesThroughEveryFault(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		db.run(t, `CREATE TABLE truth (n INT PRIMARY KEY, item VARCHAR(100) NOT NULL)`)
		for n := range sharedKeys {
			db.run(t, fmt.Sprintf(`INSERT INTO truth VALUES (%d, '')`, n))
		}
		group := redisserver.StartSentinel(t)
		rdb := group.Client()
		client := rdelay.NewClient(rdb, rdelay.WithLogger(slog.New(slog.DiscardHandler)))
		t.Cleanup(func() { client.Close() })
		l := &ledger{shop: openShop(t, db, client), db: db, committed: map[string]int{}, delivered: map[string]int{}}
		background(t, func(ctx context.Context) error { return l.consume(ctx, rdb) })

		config := te.Must(json.Marshal(relayConfig{db.dialect, db.driver, db.dsn, group.Options().MasterName, group.Addrs()}))
		startRelay := func() *exec.Cmd {
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env, cmd.SysProcAttr, cmd.Stderr = append(os.Environ(), relayVariable+"="+string(config)), dieWithParent(), t.Output()
			te.OK(t, cmd.Start())
			t.Cleanup(func() { _ = cmd.Wait() }) // it ends by a kill
			return cmd
		}
		relays := []*exec.Cmd{startRelay(), startRelay(), startRelay()}
		for round := range uint64(3) {
			l.write(round, func() {
				te.OK(t, relays[round].Process.Kill())
				relays[round] = startRelay()
			})
		}
		if db.dialect != outbox.SQLite { // where any process that stalls in a write stops all others
			l.write(6, func() {
				te.OK(t, relays[0].Process.Signal(syscall.SIGSTOP))
				l.awaitMore("deliveries", l.delivered)
				te.OK(t, relays[0].Process.Signal(syscall.SIGCONT))
			})
		}
		te.Equal(t, "doubles while only relays die or stall", l.settle(), 0)

		onMaster := func(command string) { te.OK(t, group.Master().Client().Do(t.Context(), command).Err()) }
		for round, fault := range []func(){
			func() { onMaster("flushall") },
			func() { group.Master().Restart() },
			func() {
				onMaster("save")
				l.awaitMore("deliveries", l.delivered)
				group.Master().Restart()
			},
			func() {
				old := group.Master()
				group.Rejoin()
				group.Failover()
				l.awaitMore("commits", l.committed) // which the old master may yet take
				old.Kill()
			},
		} {
			l.write(uint64(10+round), fault)
			doubles := l.settle()
			t.Logf("seed %d, fault %d: %d committed, %d rolled back, %d doubles so far", *seed, round, len(l.committed), l.rolledBack, doubles)
		}
	})
}
