//go:build integration

package testenv

import (
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

// Real reports whether [Server] is a real Redis.
const Real = true

// Server starts a real Redis and returns its address.
func Server(tb testing.TB) string { return redisserver.Start(tb).Addr() }
