//go:build integration

package record_test

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func logInWith(e *te.Env, rules ...any) {
	te.Must(e.Redis.Do(e.Ctx, append([]any{"acl", "setuser", "app", "on", ">secret", "&*", "+@all"}, rules...)...).Result())
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "app", Password: "secret"}))
}

func TestAQueueWorksWithoutItsRecord(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	logInWith(e, "~shop", "~{shop}", "~redisson_*", "~rdelay:[^q]*")
	q := te.Must(open(e, "shop"))
	te.Must(q.Offer(e.Ctx, "a", time.Millisecond))
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "a")
	e.AwaitLog("cannot keep the queue's record")
	te.Equal(t, "pending", te.Must(q.Stats(e.Ctx)).Pending, 0)
}

func TestTheRecordNeedsNoAccessToTheTwinsList(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	logInWith(e, "~shop", "~redisson_*", "~rdelay:*")
	offerAsJava(e)
	te.Must(open(e, "shop", delayed.WithoutTransfer()))
	e.Await("it is recorded", func() bool { return recorded(e) == "shop" })
	te.Equal(t, "the log", e.Log(), "")
}

func TestAFullRedisTakesTheRecordAndADeadLetter(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, "shop", compat.Long()))
	te.Must(e.Redis.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
		p.RPush(e.Ctx, "shop", "not a number", "1")
		p.ConfigSet(e.Ctx, "maxmemory", "1")
		return nil
	}))
	te.Fails(t, te.ErrOf(q.Offer(e.Ctx, 1, time.Hour)), rdelay.ErrOutOfMemory)
	e.Await("it is recorded", func() bool { return recorded(e) == "shop" })
	_, err := q.Take(e.Ctx)
	te.Equal(t, "kept", strings.Contains(err.Error(), "kept as the dead letter"), true)
}

func TestOffersCauseOneNoteInAll(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	q := te.Must(open(e, "shop", delayed.WithoutTransfer()))
	for range 200 {
		te.Must(q.Offer(e.Ctx, "a", time.Hour))
	}
	e.Await("it is recorded", func() bool { return recorded(e) == "shop" })
	te.OK(t, e.Redis.Del(e.Ctx, key).Err())
	for started := time.Now(); time.Since(started) < time.Second; {
		te.Must(q.Offer(e.Ctx, "a", time.Hour))
	}
	te.Equal(t, "the record", recorded(e), "")
}
