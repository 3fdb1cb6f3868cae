//go:build integration

package subscriber_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/subscriber"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestARefusedTopicSparesTheOthersAndIsAskedForAgain(t *testing.T) {
	e := te.New(t)
	te.OK(t, e.Redis.Do(e.Ctx, "acl", "setuser", "app", "on", ">secret", "~*", "+@all", "resetchannels", "&open").Err())
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "app", Password: "secret"}))
	s := subscriberOf(e)
	closed, hearClosed := inbox()
	open, hearOpen := inbox()
	pattern, hearPattern := inbox()
	refusals := make(chan error, 100)
	s.Listen("closed", hearClosed)
	s.ListenPattern("p*", subscriber.PatternListener{Heard: hearPattern, Refused: func(err error) { refusals <- err }})
	s.Listen("open", hearOpen)

	te.Receive(e.Ctx, t, open)
	e.AwaitLog("subscription refused")
	te.Equal(t, "a denial", redis.IsPermissionError(te.Receive(e.Ctx, t, refusals)), true)
	te.OK(t, e.Redis.Do(e.Ctx, "acl", "setuser", "app", "&closed", "&p*").Err())
	te.Receive(e.Ctx, t, closed)
	te.Receive(e.Ctx, t, pattern)
	te.Equal(t, "times that the open channel was confirmed again", len(open), 0)
}
