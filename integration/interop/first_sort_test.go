//go:build integration

package interop_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testbed/firstrelease"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestBothReleasesRunStepsOfOneSort(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	peer := firstrelease.Start(t, server.Addr())
	for starter, name := range []string{"the first release starts", "today's starts"} {
		t.Run(name, func(t *testing.T) {
			const pending = 13_000
			s, random := newStage(t, server, nil), rand.New(rand.NewPCG(1, 2))
			delay := func() time.Duration { return time.Hour + time.Duration(random.IntN(3600))*time.Second }
			old, q := peer.Open(t, s.name, still), s.openGo(still).q
			var offers []firstrelease.Offer
			for n := range pending {
				offers = append(offers, firstrelease.Offer{Value: "loaded", Delay: delay(), Key: strconv.Itoa(n)})
			}
			old.Offer(offers...)

			store := te.Must(handle.Attach(s.client, s.name)).Store
			steps := []func(mayStart bool) string{
				old.SortStep,
				func(mayStart bool) string { return string(te.Must(store.Sort(s.ctx, mayStart))) },
			}
			// The newest loaded items are left alone, as cancelling the marker with the
			// first release may end the sort.
			victims := random.Perm(pending - 1000)
			turn, state := 0, steps[starter](true)
			for ; state == "copying"; state = steps[(starter+turn)%2](false) {
				turn++
				old.Offer(firstrelease.Offer{Value: "old", Delay: delay()})
				te.Must(q.Offer(s.ctx, "debounced", 24*time.Hour, delayed.WithKey("debounce"), delayed.WithReplace()))
				te.Must(q.Offer(s.ctx, "today's", delay()))
				te.Equal(t, "cancelled", []bool{
					old.CancelKey(strconv.Itoa(victims[2*turn])), te.Must(q.CancelKey(s.ctx, strconv.Itoa(victims[2*turn+1]))),
				}, []bool{true, true})
			}
			te.Equal(t, "the last step", state, "sorted")
			te.Equal(t, "both took several steps", turn >= 4, true)
			te.Equal(t, "pending", s.wantExactOrderList(), pending+1)

			keys := compat.KeysOf(s.name)
			listed, due := s.redis.LRange(s.ctx, keys.Order, 0, 999).Val(), s.redis.ZRange(s.ctx, keys.Timeout, 0, 999).Val()
			te.Equal(t, "the list's head is in due order", slices.Equal(listed, due), true)
			te.Equal(t, "the sort's keys left", s.redis.Exists(s.ctx, s.sideKey("sorting"), s.sideKey("sort-marker")).Val(), 0)
		})
	}
}
