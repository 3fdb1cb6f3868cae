//go:build integration

package production

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	offeredFor = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	movedTo    = offeredFor.Add(time.Hour)
	gone       time.Time
)

// answers offers, cancels and reschedules from several goroutines, and keeps what it was told.
type answers struct {
	q *queue

	serial, given, inDoubt, refused atomic.Int64
	due                             sync.Map // by key; no entry after an error
	stop                            func()
}

func (a *app) startAsking(name string, options ...delayed.Option) *answers {
	s := &answers{q: a.openProducer(name, options...)}
	s.stop = a.background(func(ctx context.Context) {
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				for backoff.Sleep(ctx, 4*time.Millisecond) {
					s.ask(a.ctx)
				}
			})
		}
		callers.Wait()
	})
	a.awaitAnswers(s)
	return s
}

func (a *app) awaitAnswers(s *answers) {
	before := s.given.Load()
	a.await("calls are answered", func() bool { return s.given.Load() > before+50 })
}

// ask offers one item, and cancels or reschedules the one offered a little earlier.
func (s *answers) ask(ctx context.Context) {
	n := s.serial.Add(1)
	key, earlier := fmt.Sprint(n), fmt.Sprint(n-20)
	_, err := s.q.OfferAt(ctx, key, offeredFor, delayed.WithKey(key))
	s.note(key, offeredFor, err)

	if _, stored := s.due.Load(earlier); stored && n%3 == 0 {
		if found, err := s.q.CancelKey(ctx, earlier); found || err != nil {
			s.note(earlier, gone, err)
		}
	} else if stored && n%3 == 1 {
		if _, found, err := s.q.RescheduleKey(ctx, earlier, movedTo); found || err != nil {
			s.note(earlier, movedTo, err)
		}
	}
}

func (s *answers) note(key string, due time.Time, err error) {
	switch {
	case err == nil:
		s.given.Add(1)
		s.due.Store(key, due)
		return
	case errors.Is(err, rdelay.ErrOutcomeUnknown), errors.Is(err, rdelay.ErrNotDurable):
		s.inDoubt.Add(1)
	default:
		s.refused.Add(1)
	}
	s.due.Delete(key)
}

// broken stops the calls, and counts the answers that the queue now contradicts.
func (a *app) broken(s *answers) (lost, undone int) {
	s.stop()
	pending := map[string]time.Time{}
	for item, err := range s.q.Pending(a.ctx) {
		pending[testenv.Must(item, err).Value] = item.ID.Due()
	}
	for key, want := range s.due.Range {
		switch got := pending[key.(string)]; {
		case got.Equal(want.(time.Time)):
		case got.IsZero():
			lost++
		default:
			undone++
		}
	}
	a.t.Logf("%s: %d answers, %d in doubt, %d refused; %d lost, %d undone", s.q.Name(), s.given.Load(), s.inDoubt.Load(), s.refused.Load(), lost, undone)
	return lost, undone
}

// lag keeps a replica a tenth of a second behind.
func (a *app) lag(replica *redisserver.Server) (stop func()) {
	rdb := replica.Client()
	return a.background(func(ctx context.Context) {
		for backoff.Sleep(ctx, 10*time.Millisecond) {
			rdb.ClientPause(ctx, 100*time.Millisecond) // the next one waits for its end
		}
	})
}

// killAhead kills a master that has writes which its replica will never get.
func (a *app) killAhead(master, replica *redisserver.Server, unconfirmed *answers) {
	replica.Freeze()
	execute(a.t, master.Client(), "CLIENT KILL TYPE replica")
	before := unconfirmed.given.Load()
	a.await("the master is ahead", func() bool { return unconfirmed.given.Load() > before+10 })
	master.Kill()
	replica.Thaw()
}

func TestNoFailoverUndoesAnAnswer(t *testing.T) {
	t.Parallel()
	// A fault gets the calls that do not wait, and reports whether it is sure to harm those.
	type fault func(unconfirmed *answers) (harmsThem bool)
	planned := func(connect func(*redis.FailoverOptions) redis.UniversalClient, lags bool) func(*testing.T) (*app, fault) {
		return func(t *testing.T) (*app, fault) {
			group := redisserver.StartSentinel(t)
			a := newApp(t, connect(group.Options()))
			return a, func(*answers) bool {
				if lags {
					defer a.lag(group.Replica())()
				}
				old := group.Master().Client()
				group.Failover()
				a.await("the old master is left", func() bool { return a.quiet(old) })
				return true
			}
		}
	}
	for name, prepare := range map[string]func(*testing.T) (*app, fault){
		"SENTINEL FAILOVER":                          planned(failoverClient, false),
		"SENTINEL FAILOVER, lagging, cluster client": planned(failoverClusterClient, true),
		"SENTINEL FAILOVER, two replicas": func(t *testing.T) (*app, fault) {
			group := redisserver.StartSentinel(t)
			old := group.Master()
			old.StartReplica(redisserver.WithConfig("replica-priority 0")) // confirms writes that the promoted one never gets
			a := newApp(t, group.Client())
			strict := a.startAsking("{orders}:strict", delayed.WithReplicaAck(1, time.Second))
			return a, func(*answers) bool {
				group.Failover()
				a.await("the old master is left", func() bool { return a.quiet(old.Client()) })
				lost, undone := a.broken(strict)
				testenv.Equal(t, "lost and undone, with one replica asked for", []int{lost, undone}, []int{0, 0})
				return true
			}
		},
		"Sentinel master killed, lagging": func(t *testing.T) (*app, fault) {
			group := redisserver.StartSentinel(t)
			a := newApp(t, group.Client())
			return a, func(unconfirmed *answers) bool {
				a.killAhead(group.Master(), group.Replica(), unconfirmed)
				group.Master()
				return true
			}
		},
		"CLUSTER FAILOVER, lagging": func(t *testing.T) (*app, fault) {
			cluster := redisserver.StartCluster(t)
			a := newApp(t, cluster.Client())
			return a, func(*answers) bool {
				defer a.lag(cluster.ReplicaFor("orders"))()
				cluster.Failover("orders")
				return false // the master pauses its clients until the replica has caught up
			}
		},
		"Cluster master killed, lagging": func(t *testing.T) (*app, fault) {
			cluster := redisserver.StartCluster(t)
			a := newApp(t, cluster.Client())
			return a, func(unconfirmed *answers) bool {
				a.killAhead(cluster.MasterFor("orders"), cluster.ReplicaFor("orders"), unconfirmed)
				cluster.MasterFor("orders")
				return true
			}
		},
	} {
		parallel(t, name, func(t *testing.T) {
			a, strike := prepare(t)
			confirmed, control := a.startAsking("{orders}:default"), a.startAsking("{orders}:unconfirmed", delayed.WithoutReplicaAck())
			harmful := strike(control)
			a.awaitAnswers(confirmed)
			a.awaitAnswers(control)

			lost, undone := a.broken(confirmed)
			testenv.Equal(t, "lost and undone", []int{lost, undone}, []int{0, 0})
			if lost, undone = a.broken(control); harmful && lost+undone == 0 {
				t.Error("the fault did not harm the calls that do not wait, so it shows nothing")
			}
		})
	}
}

func TestATroubledReplicaFailsNoCall(t *testing.T) {
	t.Parallel()
	type topology func(*testing.T) (rdb redis.UniversalClient, replica *redisserver.Server)
	single := func(flavor redisserver.Flavor, acl string) topology {
		return func(t *testing.T) (redis.UniversalClient, *redisserver.Server) {
			master := redisserver.Start(t, redisserver.WithFlavor(flavor))
			replica := master.StartReplica()
			execute(t, master.Client(), "ACL SETUSER default "+acl)
			return master.Client(), replica
		}
	}
	for name, start := range map[string]topology{
		"one server":           single(redisserver.Default, "+info"),
		"INFO denied":          single(redisserver.Default, "-info"),
		"Redis 8, INFO denied": single(redisserver.Redis8, "-info"),
		"Sentinel": func(t *testing.T) (redis.UniversalClient, *redisserver.Server) {
			group := redisserver.StartSentinel(t)
			return group.Client(), group.Replica()
		},
		"Cluster": func(t *testing.T) (redis.UniversalClient, *redisserver.Server) {
			cluster := redisserver.StartCluster(t)
			return cluster.Client(), cluster.ReplicaFor("orders")
		},
	} {
		parallel(t, name, func(t *testing.T) {
			rdb, replica := start(t)
			a := newApp(t, rdb)
			s := a.startAsking("orders")
			replica.Freeze()
			a.awaitLog("a replica does not answer")
			a.awaitAnswers(s)
			testenv.Equal(t, "waiting for a frozen replica again", strings.Contains(a.logged(), "a replica answers"), false)

			replica.Kill()
			a.awaitAnswers(s)
			replica.Restart() // and resynchronizes
			a.awaitLog("a replica answers")
			a.awaitAnswers(s)
			lost, undone := a.broken(s)
			testenv.Equal(t, "in doubt, refused, lost and undone", []int{int(s.inDoubt.Load()), int(s.refused.Load()), lost, undone}, []int{0, 0, 0, 0})
		})
	}
}

func TestCallersWithShortDeadlinesOutlastAFrozenReplica(t *testing.T) {
	t.Parallel()
	master := redisserver.Start(t)
	replica := master.StartReplica()
	a := newApp(t, master.Client())
	q := a.openProducer("orders")
	a.offer(q, "confirmed", time.Hour)
	replica.Freeze()
	a.await("an offer returns in time", func() bool {
		ctx, cancel := context.WithTimeout(a.ctx, 400*time.Millisecond)
		defer cancel()
		return testenv.ErrOf(q.Offer(ctx, "hurried", time.Hour)) == nil
	})
}

func TestEveryChangeIsOnTheReplicaWhenItReturns(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		master := redisserver.Start(t, flavor)
		a := newApp(t, master.Client())
		q := a.openProducer("orders")
		a.offer(q, "before there is a replica", time.Hour)
		replica := master.StartReplica()
		a.awaitLog("a replica answers")

		rdb, keys := replica.Client(), compat.KeysOf("orders")
		for _, change := range []struct {
			run            func() error
			pending, ready int64
		}{
			{func() error { return testenv.ErrOf(q.Offer(a.ctx, "a", time.Hour, delayed.WithKey("a"))) }, 2, 0},
			{func() error { return testenv.ErrOf(q.CancelKey(a.ctx, "a")) }, 1, 0},
			{func() error { return q.Repeat(a.ctx, "r", "r", delayed.Every(time.Hour)) }, 2, 0},
			{func() error { return testenv.ErrOf(q.StopRepeat(a.ctx, "r")) }, 1, 0},
			{func() error { return testenv.ErrOf(q.Clear(a.ctx)) }, 0, 0},
			{func() error { return q.Ready().Put(a.ctx, "b") }, 0, 1},
			{func() error { return testenv.ErrOf(q.Ready().Remove(a.ctx, "b")) }, 0, 0},
		} {
			waits := a.calls(master.Client(), "wait")
			testenv.OK(t, change.run())
			testenv.Equal(t, "it waited", a.calls(master.Client(), "wait") > waits, true)
			testenv.Equal(t, "pending and ready on the replica",
				[]int64{rdb.ZCard(a.ctx, keys.Timeout).Val(), rdb.LLen(a.ctx, keys.Ready).Val()}, []int64{change.pending, change.ready})
		}
	})
}

func TestAServerThatRefusesWaitStillTakesOffers(t *testing.T) {
	t.Parallel()
	master := redisserver.Start(t)
	master.StartReplica()
	execute(t, master.Client(), "ACL SETUSER default -wait")
	a := newApp(t, master.Client())
	a.offer(a.openProducer("orders"), "stored", time.Hour)
	a.awaitLog("the server refuses WAIT")
}

// go-redis does not notice that the server has closed an idle TLS connection.
func TestOffersAfterRedisClosedIdleTLSConnections(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(*redis.Options){
		"RESP2":             func(o *redis.Options) { o.Protocol = 2 },
		"RESP3":             func(o *redis.Options) { o.Protocol = 3 },
		"TLS from a dialer": func(o *redis.Options) { o.Dialer, o.TLSConfig = (&tls.Dialer{Config: o.TLSConfig}).DialContext, nil },
	} {
		parallel(t, name, func(t *testing.T) {
			server := redisserver.Start(t, redisserver.WithTLS())
			options := server.Options()
			configure(options)
			a := newApp(t, redis.NewClient(options))
			q, admin := a.openProducer("orders"), server.Client()
			for n := range 5 {
				a.offer(q, "stored", time.Hour, delayed.WithKey(fmt.Sprint(n)))
				testenv.Must(admin.ClientKillByFilter(a.ctx, "TYPE", "normal").Result()) // as its timeout does
				testenv.Equal(t, "cancelled", testenv.Must(q.CancelKey(a.ctx, fmt.Sprint(n))), true)
				testenv.Must(admin.ClientKillByFilter(a.ctx, "TYPE", "normal").Result())
			}
		})
	}
}
