package subscriber_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/subscriber"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const confirmation = ""

func subscriberOf(e *te.Env) *subscriber.Subscriber {
	return te.Must(handle.SessionOf(e.Client)).Subscriber()
}

func inbox() (chan string, func(string)) {
	heard := make(chan string, 100)
	return heard, func(text string) { heard <- text }
}

func publish(e *te.Env, channel, message string) (receivers int64) {
	return te.Must(e.Redis.Publish(e.Ctx, channel, message).Result())
}

func TestAChannelLastsUntilItsLastListenerStops(t *testing.T) {
	e := te.New(t)
	s := subscriberOf(e)
	defer s.Listen("other", func(string) {})()
	first, hearFirst := inbox()
	stopFirst := s.Listen("c", hearFirst)
	te.Equal(t, "first", te.Receive(e.Ctx, t, first), confirmation)
	second, hearSecond := inbox()
	stopSecond := s.Listen("c", hearSecond)

	publish(e, "c", "both")
	te.Equal(t, "heard", te.Receive(e.Ctx, t, first)+te.Receive(e.Ctx, t, second), "bothboth")
	stopFirst()
	publish(e, "c", "one")
	te.Equal(t, "second", te.Receive(e.Ctx, t, second), "one")
	te.Equal(t, "messages after stop", len(first), 0)
	stopSecond()
	e.Await("it has unsubscribed", func() bool { return publish(e, "c", "none") == 0 })
}

func TestAPatternHearsChannelsAndIsNoChannel(t *testing.T) {
	e := te.New(t)
	s := subscriberOf(e)
	channels, hearChannel := inbox()
	messages, hearMessage := inbox()
	stop := s.ListenPattern("c*", subscriber.PatternListener{Heard: hearChannel})
	defer s.Listen("c*", hearMessage)()
	te.Equal(t, "confirmed", te.Receive(e.Ctx, t, channels)+te.Receive(e.Ctx, t, messages), confirmation)

	publish(e, "c1", "for the pattern")
	publish(e, "c*", "for both")
	te.Equal(t, "channels", []string{te.Receive(e.Ctx, t, channels), te.Receive(e.Ctx, t, channels)}, []string{"c1", "c*"})
	te.Equal(t, "message", te.Receive(e.Ctx, t, messages), "for both")
	stop()
	e.Await("it has unsubscribed", func() bool { return publish(e, "c1", "") == 0 })
}

func TestEveryTopicIsConfirmedOnceOnEachConnection(t *testing.T) {
	const channels = 500
	e := te.NewProxied(t)
	s := subscriberOf(e)
	var confirmed atomic.Int32
	count := func(string) { confirmed.Add(1) }
	for i := range channels {
		s.Listen(fmt.Sprint("c", i), count)
		s.Listen(fmt.Sprint("brief", i), func(string) {})()
	}
	s.ListenPattern("p*", subscriber.PatternListener{Heard: count})
	e.Await("all are confirmed", func() bool { return confirmed.Load() >= channels+1 })
	e.Proxy.Cut(faultproxy.Subscribers)
	e.Await("all are confirmed again", func() bool { return confirmed.Load() >= 2*(channels+1) })

	last, hear := inbox()
	s.Listen("last", hear)
	te.Receive(e.Ctx, t, last)
	te.Equal(t, "confirmations", confirmed.Load(), 2*(channels+1))
}
