// Package leaks fails a package's tests if they leave a goroutine behind.
package leaks

import (
	"testing"

	"go.uber.org/goleak"
)

// VerifyTestMain runs the tests, and exits.
func VerifyTestMain(m *testing.M) {
	// After a failed dial go-redis sleeps for a second, and only then sees that its pool has closed.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}
