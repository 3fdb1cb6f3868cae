package faultproxy_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// setUp returns a client that never retries, so that each fault shows.
func setUp(t *testing.T, protocol int) (*miniredis.Miniredis, *faultproxy.Proxy, *redis.Client) {
	server := miniredis.RunT(t)
	proxy := faultproxy.Start(t, server.Addr())
	rdb := redis.NewClient(&redis.Options{Addr: proxy.Addr(), Protocol: protocol, MaxRetries: -1, ContextTimeoutEnabled: true})
	t.Cleanup(func() { rdb.Close() })
	return server, proxy, rdb
}

func subscribe(t *testing.T, rdb *redis.Client) (*redis.PubSub, error) {
	sub := rdb.Subscribe(t.Context(), "news")
	t.Cleanup(func() { sub.Close() })
	_, err := sub.Receive(t.Context())
	return sub, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDropReplyLosesOnlyTheMatchingReply(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
			server, proxy, rdb := setUp(t, protocol)
			ctx := t.Context()
			dropped := proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("EVALSHA", "EVAL") })

			// Nested and null replies come first, and then a NOSCRIPT.
			pipe := rdb.Pipeline()
			pipe.HSet(ctx, "hash", "field", "a\r\nb")
			hash := pipe.HGetAll(ctx, "hash")
			pipe.MGet(ctx, "missing", "missing")
			script := redis.NewScript(`return redis.call('RPUSH', KEYS[1], 'item')`)
			unknown := script.EvalSha(ctx, pipe, []string{"list"})
			lost := script.Eval(ctx, pipe, []string{"list"})
			_, _ = pipe.Exec(ctx) // Each command has its own error.

			if hash.Val()["field"] != "a\r\nb" || unknown.Err() == nil || lost.Err() == nil {
				t.Fatalf("replies: %v; %v; %v", hash, unknown, lost)
			}
			<-dropped
			if list, _ := server.List("list"); !slices.Equal(list, []string{"item"}) {
				t.Errorf("list = %q, want the script to have run once", list)
			}
			must(t, script.Run(ctx, rdb, []string{"list"}).Err())
		})
	}
}

func TestCutClosesOnlyItsScope(t *testing.T) {
	_, proxy, rdb := setUp(t, 3)
	must(t, rdb.Ping(t.Context()).Err())
	sub, err := subscribe(t, rdb)
	must(t, err)

	if n := proxy.Cut(faultproxy.Subscribers); n != 1 {
		t.Errorf("cut %d subscribers, want 1", n)
	}
	if n := proxy.Count(faultproxy.All); n != 1 {
		t.Errorf("%d connections are left, want 1", n)
	}
	if _, err := sub.Receive(t.Context()); err == nil {
		t.Error("the subscriber noticed nothing")
	}
}

func TestRefuseLastsUntilAdmit(t *testing.T) {
	_, proxy, rdb := setUp(t, 3)

	proxy.Refuse(faultproxy.All)
	if err := rdb.Ping(t.Context()).Err(); err == nil {
		t.Error("PING passed")
	}
	proxy.Refuse(faultproxy.Subscribers)
	must(t, rdb.Ping(t.Context()).Err())
	if _, err := subscribe(t, rdb); err == nil {
		t.Error("SUBSCRIBE passed")
	}
	proxy.Admit()
	_, err := subscribe(t, rdb)
	must(t, err)
}

func TestBlackholeHidesMessagesAndCloses(t *testing.T) {
	server, proxy, rdb := setUp(t, 3)
	sub, err := subscribe(t, rdb)
	must(t, err)

	proxy.Blackhole(faultproxy.All)
	if n := rdb.Publish(t.Context(), "news", "unheard").Val(); n != 1 {
		t.Errorf("a new connection published to %d subscribers, want 1", n)
	}
	server.Close()
	if got, err := sub.ReceiveTimeout(t.Context(), 100*time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("Receive = %v, %v; want a timeout", got, err)
	}
}

func TestLatencyAndBandwidthSlowBothDirections(t *testing.T) {
	_, proxy, rdb := setUp(t, 3)
	ctx, value := t.Context(), strings.Repeat("x", 100_000)
	takesAtLeast := func(least time.Duration, call func() error) {
		t.Helper()
		started := time.Now()
		must(t, call())
		if took := time.Since(started); took < least {
			t.Errorf("took %v, want at least %v", took, least)
		}
	}
	must(t, rdb.Ping(ctx).Err())

	proxy.SetLatency(60 * time.Millisecond)
	takesAtLeast(60*time.Millisecond, func() error { return rdb.Ping(ctx).Err() })

	proxy.SetLatency(0)
	proxy.SetBandwidth(1_000_000)
	takesAtLeast(90*time.Millisecond, func() error { return rdb.Set(ctx, "key", value, 0).Err() })
	takesAtLeast(90*time.Millisecond, func() error { return rdb.Get(ctx, "key").Err() })
}
