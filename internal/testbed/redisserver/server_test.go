//go:build integration

package redisserver_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/leaks"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func TestFlavorsRunTheVersionTheyName(t *testing.T) {
	for flavor, want := range map[redisserver.Flavor]string{
		redisserver.Redis6: "redis_version:6.2.6",
		redisserver.Redis8: "redis_version:8.8.0",
		redisserver.Valkey: "valkey_version:9.1.0",
	} {
		t.Run(string(flavor), func(t *testing.T) {
			rdb := redisserver.Start(t, redisserver.WithFlavor(flavor)).Client()
			if info, err := rdb.Info(t.Context(), "server").Result(); !strings.Contains(info, want) {
				t.Errorf("INFO = %q, %v; want it to hold %q", info, err, want)
			}
		})
	}
}

func TestRestartKeepsPersistedData(t *testing.T) {
	server := redisserver.Start(t, redisserver.WithConfig("appendonly yes", "appendfsync always"))
	rdb := server.Client()
	mustSet(t, rdb)

	server.Kill()
	if err := pingOnce(t, server); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("PING after Kill: %v, want a refused connection", err)
	}
	server.Restart()
	wantValue(t, rdb)
}

func TestFrozenServerIsSilentUntilThawed(t *testing.T) {
	server := redisserver.Start(t)
	rdb := server.Client()
	mustSet(t, rdb)

	server.Freeze()
	if err := pingOnce(t, server); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("PING after Freeze: %v, want a timeout", err)
	}
	server.Thaw()
	wantValue(t, rdb)
}

func TestCleanupStopsTheServer(t *testing.T) {
	var server *redisserver.Server
	t.Run("owner", func(t *testing.T) { server = redisserver.Start(t) })
	if err := pingOnce(t, server); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("PING after cleanup: %v, want a refused connection", err)
	}
}

func pingOnce(t *testing.T, server *redisserver.Server) error {
	options := server.Options()
	options.MaxRetries, options.DialerRetries, options.ReadTimeout = -1, 1, 100*time.Millisecond
	rdb := redis.NewClient(options)
	defer rdb.Close()
	return rdb.Ping(t.Context()).Err()
}

func mustSet(t *testing.T, rdb redis.Cmdable) {
	t.Helper()
	if err := rdb.Set(t.Context(), "key", "value", 0).Err(); err != nil {
		t.Fatal(err)
	}
}

func wantValue(t *testing.T, rdb redis.Cmdable) {
	t.Helper()
	if got, err := rdb.Get(t.Context(), "key").Result(); got != "value" {
		t.Errorf("GET = %q, %v; want the value that was set", got, err)
	}
}
