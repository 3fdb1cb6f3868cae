package link

import (
	"bytes"
	"context"
	"errors"
	"net"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
)

func TestPipelineResendsOnlyCallsThatLackedTheirScript(t *testing.T) {
	server, proxy := proxied(t)
	l := open(t, redis.NewClient(&redis.Options{Addr: proxy.Addr()}))
	loaded, missing := inline(increment, Once), inline(increment+" + 100", Once)
	wantInts(t, l.Transfer.Pipeline(t.Context(), []Call{loaded.Call([]string{"a"})}), 1)
	server.HSet("hash", "field", "value")

	results := l.Transfer.Pipeline(t.Context(), []Call{
		Command(Repeatable, "llen", "hash"),
		missing.Call([]string{"b"}),
		loaded.Call([]string{"a"}),
		Command(Once, "incrby", "c", 7),
		missing.Call([]string{"b"}),
		Command(Repeatable, "get", "absent"),
	})
	if !errors.Is(results[0].Err, fault.ErrWrongType) {
		t.Errorf("LLEN of a hash: %v", results[0].Err)
	}
	wantInts(t, results[1:], 101, 2, 7, 102, 0)
}

func TestPipelineRepeatsOnlyRepeatableCallsAfterALostReply(t *testing.T) {
	server, proxy := proxied(t)
	l := open(t, redis.NewClient(&redis.Options{Addr: proxy.Addr()}))
	proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("incr") && c[1] == "lost" })

	results := l.Transfer.Pipeline(t.Context(), []Call{
		Command(Once, "incr", "answered"), Command(Repeatable, "exists", "answered"),
		Command(Once, "incr", "lost"), Command(Repeatable, "exists", "lost"),
	})
	wantInts(t, []Result{results[0], results[1], results[3]}, 1, 1, 1)
	if count, _ := server.Get("lost"); count != "1" || !errors.Is(results[2].Err, fault.ErrOutcomeUnknown) {
		t.Errorf("the call whose reply was lost ran %s times, and gave %v", count, results[2].Err)
	}
}

// cutConn breaks in the middle of the first reply that holds "cut here".
type cutConn struct{ net.Conn }

func (c cutConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if at := bytes.Index(p[:n], []byte("cut here")); at >= 0 {
		return at, c.Close()
	}
	return n, err
}

func TestPipelineTakesNoPartOfAReplyForAnAnswer(t *testing.T) {
	server := miniredis.RunT(t)
	must(t, server.Set("text", "to be cut here"))
	server.HSet("hash", "field", "to be cut here")
	_, err := server.Push("list", "first", "to be cut here")
	must(t, err)
	dial := func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		return cutConn{conn}, err
	}
	l := open(t, redis.NewClient(&redis.Options{Addr: server.Addr(), Dialer: dial}))

	for _, call := range []Call{Command(Once, "get", "text"), Command(Once, "hgetall", "hash"), Command(Once, "lrange", "list", 0, -1)} {
		results := l.Transfer.Pipeline(t.Context(), []Call{Command(Once, "exists", "text"), call})
		wantInts(t, results[:1], 1)
		if !errors.Is(results[1].Err, fault.ErrOutcomeUnknown) {
			t.Errorf("the cut reply about %s gave %#v, %v", call.keys, results[1].Reply, results[1].Err)
		}
	}
}

func TestPipelineSendsNothingOnAnEndedContext(t *testing.T) {
	server, proxy := proxied(t)
	l := open(t, redis.NewClient(&redis.Options{Addr: proxy.Addr()}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	results := l.Transfer.Pipeline(ctx, []Call{Command(Consuming, "incr", "a")})
	if !errors.Is(results[0].Err, context.Canceled) || server.Exists("a") {
		t.Errorf("got %v, and the keys %v", results[0].Err, server.Keys())
	}
}
