// Package conformance_test holds rdelay to what Redisson's own tests expect of
// RDelayedQueue and RBlockingQueue, and its packages to their layering.
//
// A comment above a test names the tests that it stands for, from Redisson
// 3.45.1's RedissonDelayedQueueTest, RedissonBlockingQueueTest and that one's
// base class. docs/redisson.md lists the operations that have no counterpart.
package conformance_test

import (
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/leaks"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }
