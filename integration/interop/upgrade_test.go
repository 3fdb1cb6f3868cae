//go:build integration

package interop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// After an upgrade past 3.21.0 a queue holds two layouts, and no release reads both.
func TestGoServesQueueWithBothLayouts(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	s := newStage(t, server, nil)
	for _, release := range []javapeer.Release{javapeer.Redisson3_21, javapeer.Redisson4_8} {
		java := javapeer.Start(t, release, javapeer.Single(server.Addr())).Open(t, s.name, javapeer.WithoutTransfer())
		java.OfferAll(payloads(), 0)
		java.Offer("unwanted", time.Hour)
	}
	tagLengths := map[int]int{}
	for _, raw := range te.Must(s.redis.ZRange(s.ctx, compat.KeysOf(s.name).Timeout, 0, -1).Result()) {
		tagLengths[len(te.Must(compat.ParseEntry([]byte(raw))).Tag)]++
	}
	perRelease := len(payloads()) + 1
	te.Equal(t, "entries by tag length", tagLengths, map[int]int{8: perRelease, 9: perRelease})

	gopher := s.openGo(still)
	for _, payload := range payloads() {
		gopher.Offer(payload, 0)
	}
	te.Equal(t, "removed", []bool{gopher.Remove("unwanted"), gopher.Remove("unwanted")}, []bool{true, true})

	want := sorted(slices.Repeat(payloads(), 3))
	te.Equal(t, "listed", sorted(gopher.ReadAll()), want)
	te.Equal(t, "taken", sorted(takeN(s.openGo(moving), len(want))), want)
	s.wantNoKeys()
}
