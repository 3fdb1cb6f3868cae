package link

import (
	"log/slog"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func inline(source string, safety Safety) *Script {
	return &Script{safety: safety, assemble: func() *assembled { return &assembled{source: source, hash: redis.NewScript(source).Hash()} }}
}

const increment = `return redis.call('INCR', KEYS[1])`

// open returns a link that closes with the test, as does its client.
func open(t *testing.T, rdb redis.UniversalClient) *Link {
	t.Helper()
	l, err := New(rdb, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() {
		l.Close()
		rdb.Close()
	})
	return l
}

// proxied starts an embedded server behind a fault proxy.
func proxied(t *testing.T) (*miniredis.Miniredis, *faultproxy.Proxy) {
	server := miniredis.RunT(t)
	return server, faultproxy.Start(t, server.Addr())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantInts checks that every call succeeded with the given integer.
func wantInts(t *testing.T, results []Result, want ...int) {
	t.Helper()
	for i, result := range results {
		if result.Err != nil || result.Reply.Int() != want[i] {
			t.Errorf("call %d = %v, %v; want %d", i, result.Reply, result.Err, want[i])
		}
	}
}
