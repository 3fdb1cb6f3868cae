//go:build integration

package codecs

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// liveShapes has the shape for the setups that carry no objects.
var liveShapes = map[string]string{
	"string": "string", "bytes": "bytes", "long": "int64", "integer": "int32", "double": "float64",
}

func TestLiveQueue(t *testing.T) {
	for _, release := range []javapeer.Release{javapeer.Redisson3_52, javapeer.Redisson4_8} {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			server := redisserver.Start(t)
			java := startPeer(t, release, server.Addr())
			client := rdelay.NewClient(server.Client())
			t.Cleanup(func() { client.Close() })

			for _, setup := range corpus.Setups {
				if setup.Releases[len(setup.Releases)-1] != string(release) {
					continue
				}
				t.Run(setup.Name, func(t *testing.T) {
					c := corpus.Find(setup.Name, cmp.Or(liveShapes[setup.Name], "order"))
					if liveShapes[setup.Name] != "" {
						c.Value = c.Shape.Edges[1]
					}
					passBothWays(t, java, client, c, c.Shape.Codec(setup), c.Value)
				})
			}
			t.Run("CompositeCodec", func(t *testing.T) {
				c := corpus.Find("jackson", "order") // a queue uses the third codec, that of values
				codec := c.Shape.Codec(c.Setup)
				c.Setup.Name = "composite"
				passBothWays(t, java, client, c, codec, c.Value)
			})
			for _, wrapper := range wrappers {
				if release == javapeer.Redisson4_8 {
					t.Run(wrapper.class, func(t *testing.T) { testCompressedQueue(t, java, client, wrapper) })
				}
			}
			t.Run("a delay of Long.MAX_VALUE", func(t *testing.T) { testNever(t, java, client) })
			t.Run("JSON in a Kryo string", func(t *testing.T) {
				c := corpus.Find("kryo", "string")
				c.Value = `{"id":42}`
				passBothWays(t, java, client, c, compat.InString(kryo.New[string](), compat.JSON[map[string]int]()), map[string]int{"id": 42})
			})
		})
	}
}

// passBothWays has each side take, and remove by value, what the other offered.
// Java's value is the case's.
func passBothWays[T any](t *testing.T, java peer, client *rdelay.Client, c corpus.Case, codec compat.Codec[T], value T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	q, err := delayed.Open(ctx, client, t.Name(), codec)
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	inJava := func(operation, want string) {
		t.Helper()
		if got, err := java.ask(t, operation, c, t.Name()); err != nil || got != want {
			t.Fatalf("%s in Java gave %q and error %v, want %q", operation, got, err, want)
		}
	}

	for _, delay := range []time.Duration{time.Millisecond, time.Hour} {
		if _, err := q.Offer(ctx, value, delay); err != nil {
			t.Fatal(err)
		}
	}
	inJava("take", "same")
	inJava("remove", "true")
	inJava("remove", "false")

	inJava("offer", "")
	if got, err := q.Take(ctx); err != nil || corpus.Diff(value, got) != "" {
		t.Fatalf("Take gave %v and error %v, want %v", got, err, value)
	}
	inJava("postpone", "")
	if removed, err := q.Remove(ctx, value); err != nil || !removed {
		t.Fatalf("Remove gave %t and error %v", removed, err)
	}
}

// testNever has Java offer an item whose due time overflows, and so sorts first.
func testNever(t *testing.T, java peer, client *rdelay.Client) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c := corpus.Find("string", "string")
	c.Value = "never"
	if _, err := java.ask(t, "never", c, t.Name()); err != nil {
		t.Fatal(err)
	}
	q := te.Must(delayed.Open(ctx, client, t.Name(), compat.String()))
	defer q.Close()
	te.Must(q.Offer(ctx, "soon", time.Millisecond))
	te.Equal(t, "taken", te.Must(q.Take(ctx)), "soon")

	// Java may have transferred that item, so Go's transfer can still be to come.
	items := te.Must(admin.Open(client, t.Name()))
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		for item, err := range items.Items(ctx, admin.StateSetAside) {
			te.OK(t, err)
			te.Equal(t, "set aside", string(item.Payload), "never")
			return
		}
	}
	t.Error("the item was not set aside")
}
