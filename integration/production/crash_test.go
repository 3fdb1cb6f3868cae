//go:build integration

package production

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// workerEnv makes the test binary a worker process, on the Redis that it names.
const workerEnv = "RDELAY_TEST_WORKER"

const (
	poison        = "poison"
	crashAttempts = 6
)

// runWorkerProcess transfers and handles items until it is killed. The work is to
// print the item.
func runWorkerProcess(addr string) {
	go exitWithParent()
	ctx := context.Background()
	client := rdelay.NewClient(redis.NewClient(&redis.Options{Addr: addr}), rdelay.WithLogger(slog.New(slog.DiscardHandler)))
	q, err := delayed.Open(ctx, client, "orders", compat.String())
	for err != nil { // Redis may be restarting
		time.Sleep(offerPace)
		q, err = delayed.Open(ctx, client, "orders", compat.String())
	}
	panic(worker.Run(ctx, q.Ready(), func(_ context.Context, m worker.Message[string]) error {
		if m.Value == poison {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		time.Sleep(rand.N(10 * time.Millisecond))
		_, err := fmt.Println(m.Value)
		return err
	}, worker.WithConcurrency(8), worker.WithLease(time.Second),
		worker.WithMaxAttempts(crashAttempts), worker.WithBackoff(50*time.Millisecond, time.Second)))
}

func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin) // it ends if the test's process dies
	os.Exit(1)
}

func (a *app) runWorker(ctx context.Context, addr string, l *ledger, limit int) {
	a.runProcess(ctx, workerEnv+"="+addr, limit, l.deliver)
}

// runProcess runs the test binary with a setting until it dies, or has printed limit
// lines and is killed as by kill -9.
func (a *app) runProcess(ctx context.Context, setting string, limit int, record func(line string)) {
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env = append(cmd.Environ(), setting, "GORACE=halt_on_error=1")
	cmd.Stderr = a
	testenv.Must(cmd.StdinPipe())
	lines := bufio.NewScanner(testenv.Must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		if ctx.Err() == nil {
			a.t.Error(err)
		}
		return
	}
	for done := 1; lines.Scan(); done++ {
		record(lines.Text())
		if done == limit {
			_ = cmd.Process.Kill() // Wait shows whether it worked
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		a.t.Errorf("a worker process ended by itself: %v", err)
	}
}

func TestNothingIsLostWhenWorkersAndRedisAreKilled(t *testing.T) {
	t.Parallel()
	const items, processes, producers, restarts = 10_000, 3, 32, 4
	server := redisserver.Start(t, withAOF)
	a := newApp(t, server.Client())
	l := &lane{in: a.openProducer("orders")}

	var stops []func()
	kills := make(chan struct{}, items)
	for range processes {
		stops = append(stops, a.background(func(ctx context.Context) {
			for a.runWorker(ctx, server.Addr(), &l.ledger, 100+rand.N(200)); ctx.Err() == nil; {
				kills <- struct{}{}
				a.runWorker(ctx, server.Addr(), &l.ledger, 100+rand.N(200))
			}
		}))
	}
	for i := range producers {
		a.background(func(ctx context.Context) {
			for item := i; item < items && backoff.Sleep(ctx, offerPace); {
				if l.offer(ctx, rand.N(2*time.Second)) == nil {
					item += producers
				}
			}
		})
	}

	for i := 1; i <= restarts; i++ {
		a.await("more items are done", func() bool { return l.total().delivered >= i*items/(restarts+2) })
		server.Restart()
	}
	a.await("every item is offered", func() bool { return l.total().confirmed == items })
	a.awaitEmpty(l.in)
	for _, stop := range stops {
		stop()
	}

	total := l.total()
	t.Logf("%d kills of workers, %d of Redis: %v", len(kills), restarts, total)
	testenv.Equal(t, "nothing lost or early", total.within(harm{doubled: some}), true)
	testenv.Equal(t, "workers died again and again", len(kills) >= 25, true)
}

func TestAnItemThatKillsItsProcessBecomesADeadLetter(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	a := newApp(t, server.Client())
	l := &lane{in: a.openProducer("orders")}
	a.offer(l.in, poison, 0)
	for range 20 { // some are claimed together with it, and die with it
		testenv.OK(t, l.offer(a.ctx, 0))
	}

	deaths := 0
	stop := a.background(func(ctx context.Context) {
		for a.runWorker(ctx, server.Addr(), &l.ledger, 0); ctx.Err() == nil; deaths++ {
			a.runWorker(ctx, server.Addr(), &l.ledger, 0)
		}
	})
	a.await("only dead letters are left", func() bool {
		stats := testenv.Must(worker.ReadStats(a.ctx, l.in.Ready()))
		return stats.Dead > 0 && stats == worker.Stats{Dead: stats.Dead}
	})
	stop()

	attempts, others := 0, 0
	for letter, err := range worker.DeadLetters(a.ctx, l.in.Ready()) {
		testenv.OK(t, err)
		if string(letter.Payload) == poison {
			attempts = letter.Attempts
			testenv.Equal(t, "the cause", letter.LastError, "the lease expired: its worker died, stalled or could not reach Redis")
		} else {
			others++
			l.deliver(string(letter.Payload))
		}
	}
	t.Logf("%d processes died; %d other items became dead letters: %v", deaths, others, l.total())
	testenv.Equal(t, "attempts", attempts, crashAttempts)
	testenv.Equal(t, "processes that died", deaths, crashAttempts)
	testenv.Equal(t, "other items lost", l.total().lost, 0)
}
