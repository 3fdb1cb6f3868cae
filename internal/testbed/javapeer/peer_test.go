//go:build integration

package javapeer_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func TestPeerTransfersOnlyWhenAsked(t *testing.T) {
	for _, release := range javapeer.Releases() {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			peer := javapeer.Start(t, release, javapeer.Single(redisserver.Start(t).Addr()))
			values := []string{"", "a\tb\n", "订单🙂"}

			still := peer.Open(t, "still", javapeer.WithoutTransfer())
			still.OfferAll(values, 0)
			moving := peer.Open(t, "moving", javapeer.WithCodec(javapeer.ByteArrayCodec))
			moving.Offer("\xff\x00", 200*time.Millisecond)

			if got := moving.Take(); got != "\xff\x00" {
				t.Errorf("Take = %q", got)
			}
			if got := still.ReadAll(); !slices.Equal(got, values) {
				t.Errorf("pending without transfer = %q, want %q", got, values)
			}
			moving.Destroy()
			if err := peer.Exit(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestPeerJoinsClusterAndSentinel(t *testing.T) {
	for name, start := range map[string]func(*testing.T) javapeer.Topology{
		"cluster": func(t *testing.T) javapeer.Topology {
			return javapeer.Cluster(redisserver.StartCluster(t).Addrs()...)
		},
		"sentinel": func(t *testing.T) javapeer.Topology {
			return javapeer.Sentinel(redisserver.MasterName, redisserver.StartSentinel(t).Addrs()...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			queue := javapeer.Start(t, javapeer.Redisson4_8, start(t)).Open(t, "orders")
			queue.Offer("order-42", time.Millisecond)
			if got := queue.Take(); got != "order-42" {
				t.Errorf("Take = %q", got)
			}
		})
	}
}
