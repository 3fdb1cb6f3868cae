//go:build !integration

package testenv

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
)

// Real reports whether [Server] is a real Redis.
const Real = false

// Server starts an embedded Redis and returns its address.
func Server(tb testing.TB) string { return miniredis.RunT(tb).Addr() }
