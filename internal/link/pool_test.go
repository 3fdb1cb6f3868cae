package link

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
)

type serverError string

func (e serverError) Error() string { return string(e) }
func (serverError) RedisError()     {}

func TestWhatAnErrorSaysOfAWrite(t *testing.T) {
	for _, c := range []struct {
		err       error
		temporary bool
		sentinel  error
	}{
		{err: io.EOF, sentinel: fault.ErrOutcomeUnknown},
		{err: &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}, sentinel: fault.ErrOutcomeUnknown},
		{err: &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}, temporary: true},
		{err: unsentError{io.EOF}, temporary: true},
		{err: unsentError{errors.New("circuit open")}},
		{err: redis.ErrPoolTimeout, temporary: true},
		{err: serverError("LOADING Redis is loading the dataset in memory"), temporary: true},
		{err: serverError("TRYAGAIN Multiple keys request during rehashing of slot"), temporary: true},
		{err: serverError("ERR syntax error")},
		{err: serverError("ERR Error running script: WRONGTYPE Operation against a key"), sentinel: fault.ErrWrongType},
		{err: serverError("OOM command not allowed when used memory > 'maxmemory'."), sentinel: fault.ErrOutOfMemory},
		{err: serverError("ERR Out of memory"), sentinel: fault.ErrOutOfMemory},
		{err: serverError("CROSSSLOT Keys in request don't hash to the same slot"), sentinel: fault.ErrInvalid},
	} {
		got := classify(t.Context(), nil, Once, c.err)
		if Temporary(got) != c.temporary || !errors.Is(got, c.err) {
			t.Errorf("%v: got %v, which is temporary: %v", c.err, got, Temporary(got))
		}
		for _, sentinel := range []error{fault.ErrOutcomeUnknown, fault.ErrWrongType, fault.ErrOutOfMemory, fault.ErrInvalid} {
			if errors.Is(got, sentinel) != errors.Is(c.sentinel, sentinel) {
				t.Errorf("%v: got %v, want the sentinel %v", c.err, got, c.sentinel)
			}
		}
	}
}

func TestOnlyARepeatableCallIsSentAgainAfterALostReply(t *testing.T) {
	server, proxy := proxied(t)
	l := open(t, redis.NewClient(&redis.Options{Addr: proxy.Addr(), MaxRetries: 5}))
	for _, pool := range []*Pool{l.Borrowed, l.Background} {
		for safety, runs := range map[Safety]string{Repeatable: "2", Once: "1", Consuming: "1"} {
			server.Del("runs")
			proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("eval", "evalsha") })
			_, err := pool.Run(t.Context(), inline(increment, safety), []string{"runs"})
			if got, _ := server.Get("runs"); got != runs || errors.Is(err, fault.ErrOutcomeUnknown) == (safety == Repeatable) {
				t.Errorf("safety %d: it ran %s times, and gave %v", safety, got, err)
			}
		}
	}
}

func TestRetryEndsWithItsWindowOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fail := func() error { return temporaryError{fault.ErrOutOfMemory} }
		start := time.Now()
		if err := Retry(t.Context(), fail); !errors.Is(err, fault.ErrOutOfMemory) || Temporary(err) || time.Since(start) < retryWindow {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := Retry(ctx, fail)
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, fault.ErrOutOfMemory) || !mentions(err, "no memory") {
			t.Errorf("got %v, want the deadline, with the last failure as text", err)
		}
	})
}

// refusal is a Limiter that lets nothing use the user's client.
type refusal struct{}

func (refusal) Allow() error       { return errors.ErrUnsupported }
func (refusal) ReportResult(error) {}

func TestALargeCallAvoidsTheUsersClientAndItsTimeouts(t *testing.T) {
	l := open(t, redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr(), Limiter: refusal{}}))
	piece := strings.Repeat("x", 1024)
	for name, c := range map[string]struct {
		args []any
		want error
	}{
		"small":             {[]any{piece}, errors.ErrUnsupported},
		"one large payload": {[]any{make([]byte, LargePayload+1)}, nil},
		"many small ones":   {slices.Repeat([]any{piece}, LargePayload/len(piece)+1), nil},
	} {
		_, err := l.Borrowed.Run(t.Context(), inline(increment, Once), []string{"key"}, c.args...)
		if !errors.Is(err, c.want) || errors.Is(err, fault.ErrOutcomeUnknown) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestATimeoutRetiresThePrivateClientsOnceTheyAreUnused(t *testing.T) {
	l := open(t, redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr()}))
	popping, release := l.Blocking.acquire()
	_, fail := l.Transfer.acquire()
	fail(os.ErrDeadlineExceeded)

	fresh, releaseFresh := l.Blocking.acquire()
	defer releaseFresh(nil)
	if fresh == popping {
		t.Error("a later call got the retired client")
	}
	must(t, popping.Ping(t.Context()).Err())
	release(nil)
	if err := popping.Ping(t.Context()).Err(); !errors.Is(err, redis.ErrClosed) {
		t.Errorf("the retired client is still open: %v", err)
	}
}

func TestCloseLeavesOnlyTheUsersClientOpen(t *testing.T) {
	l := open(t, redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr()}))
	l.Close()
	if _, err := l.Background.Do(t.Context(), Repeatable, "get", "key"); !errors.Is(err, redis.ErrClosed) {
		t.Errorf("a private call gave %v", err)
	}
	must(t, l.Client().Ping(t.Context()).Err())
}
