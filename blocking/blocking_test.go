package blocking_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func open(e *te.Env, name string, values ...string) *blocking.Queue[string] {
	for _, value := range values {
		te.Must(e.Redis.RPush(e.Ctx, name, value).Result())
	}
	return te.Must(blocking.Open(e.Ctx, e.Client, name, compat.String()))
}

func contents(e *te.Env, name string) []string {
	return te.Must(e.Redis.LRange(e.Ctx, name, 0, -1).Result())
}

func payloadIn(err error) string {
	if undecodable, ok := errors.AsType[*rdelay.DecodeError](err); ok {
		return string(undecodable.Payload)
	}
	return fmt.Sprint(err)
}

func TestListOperations(t *testing.T) {
	e := te.New(t)
	q := open(e, "q")
	te.Equal(t, "peeked at nothing", te.Present(q.Peek(e.Ctx)), false)
	te.Equal(t, "polled nothing", te.Present(q.Poll(e.Ctx)), false)
	for _, value := range []string{"", "a", "b", "a", "c"} {
		te.OK(t, q.Put(e.Ctx, value))
	}
	te.Equal(t, "contains the head", te.Must(q.Contains(e.Ctx, "")), true)
	te.Equal(t, "peeked", te.Found(q.Peek(e.Ctx)), "")
	te.Equal(t, "polled", te.Found(q.Poll(e.Ctx)), "")
	te.Equal(t, "contains it still", te.Must(q.Contains(e.Ctx, "")), false)
	te.Equal(t, "removed", te.Must(q.Remove(e.Ctx, "a")), true)
	te.Equal(t, "removed a stranger", te.Must(q.Remove(e.Ctx, "z")), false)
	te.Equal(t, "contents", contents(e, "q"), []string{"b", "a", "c"})
	te.Equal(t, "length", te.Must(q.Len(e.Ctx)), 3)
	te.Equal(t, "cleared", te.Must(q.Clear(e.Ctx)), 3)
	te.Equal(t, "contents", contents(e, "q"), nil)
}

func TestDrain(t *testing.T) {
	e := te.New(t)
	var values []string
	for i := range 2500 {
		values = append(values, strconv.Itoa(i))
	}
	q := open(e, "q", values...)
	te.Fails(t, te.ErrOf(q.Drain(e.Ctx, -1)), rdelay.ErrInvalid, "negative")
	te.Equal(t, "none", te.Must(q.Drain(e.Ctx, 0)), nil)
	te.Equal(t, "up to the limit", te.Must(q.Drain(e.Ctx, 2100)), values[:2100])
	te.Equal(t, "the rest", te.Must(q.Drain(e.Ctx, 2100)), values[2100:])
}

func TestUndecodablePayloadsBecomeDeadLetters(t *testing.T) {
	e := te.New(t)
	q := te.Must(blocking.Open(e.Ctx, e.Client, "q", compat.Long()))
	open(e, "q", "any", "taken", "polled", "1", "drained", "2", "consumed", "3")
	te.Equal(t, "peek", payloadIn(te.ErrOfFind(q.Peek(e.Ctx))), "any")
	_, _, err := blocking.TakeAny(e.Ctx, q)
	first, _ := errors.AsType[*rdelay.DecodeError](err)
	te.Fails(t, err, first, "kept as the dead letter "+first.ID)
	te.Equal(t, "take", payloadIn(te.ErrOf(q.Take(e.Ctx))), "taken")
	te.Equal(t, "poll", payloadIn(te.ErrOfFind(q.Poll(e.Ctx))), "polled")
	values, err := q.Drain(e.Ctx, 3)
	te.Equal(t, "drain", fmt.Sprint(values, " ", payloadIn(err)), "[1 2] drained")

	ctx, cancel := context.WithCancel(e.Ctx)
	defer cancel()
	var seen []string
	for value, err := range q.Consume(ctx) {
		if seen = append(seen, fmt.Sprint(value, " ", payloadIn(err))); value == 3 {
			cancel()
		}
	}
	te.Equal(t, "consume", seen, []string{"0 consumed", "3 <nil>"})

	var dead, counted []string
	for item, err := range te.Must(admin.Open(e.Client, "q")).Items(e.Ctx, admin.StateDead) {
		dead = append(dead, string(te.Must(item, err).Payload))
		te.Equal(t, "its error says why", strings.HasPrefix(item.Error, "cannot decode"), true)
	}
	for _, event := range te.Events[rdelay.HandleEvent](e) {
		counted = append(counted, payloadIn(event.Err)+" "+string(event.Outcome))
	}
	te.Equal(t, "dead letters", dead, []string{"any", "taken", "polled", "drained", "consumed"})
	te.Equal(t, "events", counted, []string{"any dead", "taken dead", "polled dead", "drained dead", "consumed dead"})
}

func TestAnUndecodablePayloadThatCannotBeKeptGoesBack(t *testing.T) {
	e := te.New(t)
	q := te.Must(blocking.Open(e.Ctx, e.Client, "q", compat.Long()))
	open(e, "q", "bad", "1")
	te.OK(t, e.Redis.Set(e.Ctx, "rdelay:dead:{q}", "", 0).Err())
	values, err := q.Drain(e.Ctx, 1000)
	te.Equal(t, "drained", values, []int64{1})
	te.Equal(t, "the error says so", strings.Contains(err.Error(), "back on the ready list"), true)
	te.Equal(t, "left", contents(e, "q"), []string{"bad"})
}

func TestConsumeTakesOnlyWhatTheLoopAsksFor(t *testing.T) {
	e := te.New(t)
	q := open(e, "q", "a", "b", "c")
	for value, err := range q.Consume(e.Ctx) {
		if te.Must(value, err) == "b" {
			break
		}
	}
	te.Equal(t, "left", contents(e, "q"), []string{"c"})

	q.Close()
	yields := 0
	for _, err := range q.Consume(e.Ctx) {
		te.Fails(t, err, rdelay.ErrClosed)
		yields++
	}
	te.Equal(t, "yields after Close", yields, 1)
}

func TestLostRepliesAreNotSentAgain(t *testing.T) {
	e := te.NewProxied(t)
	q := open(e, "q", "a", "b")
	e.Proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("rpush") })
	te.Fails(t, q.Put(e.Ctx, "c"), rdelay.ErrOutcomeUnknown)
	e.Proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("eval", "evalsha") })
	te.Fails(t, te.ErrOfFind(q.Poll(e.Ctx)), rdelay.ErrOutcomeUnknown)
	te.Equal(t, "contents", contents(e, "q"), []string{"b", "c"})
}

func TestMove(t *testing.T) {
	e := te.New(t)
	source, destination := open(e, "source", "a", "b"), open(e, "destination", "z")
	te.Equal(t, "rotated", te.Found(source.PollTo(e.Ctx, source)), "a")
	te.Equal(t, "moved", te.Found(source.PollTo(e.Ctx, destination)), "b")
	te.Equal(t, "moved", te.Must(source.TakeTo(e.Ctx, destination)), "a")
	te.Equal(t, "moved nothing", te.Present(source.PollTo(e.Ctx, destination)), false)

	moved := make(chan string)
	go func() { moved <- te.Must(source.TakeTo(e.Ctx, destination)) }()
	te.OK(t, source.Put(e.Ctx, "late"))
	te.Equal(t, "moved on arrival", <-moved, "late")
	te.Equal(t, "destination", contents(e, "destination"), []string{"z", "b", "a", "late"})
}

func TestMoveToABadDestinationLosesNothing(t *testing.T) {
	e := te.New(t)
	source, wrong, closed := open(e, "source", "a"), open(e, "wrong"), open(e, "closed")
	te.Must(e.Redis.Set(e.Ctx, "wrong", "a string", 0).Result())
	closed.Close()
	e.Client = e.NewClient(e.Redis)

	te.Fails(t, te.ErrOf(source.TakeTo(e.Ctx, wrong)), rdelay.ErrWrongType, `"wrong" is a string`)
	te.Fails(t, te.ErrOf(source.TakeTo(e.Ctx, closed)), rdelay.ErrClosed)
	te.Fails(t, te.ErrOf(source.TakeTo(e.Ctx, nil)), rdelay.ErrInvalid, "nil")
	te.Fails(t, te.ErrOf(source.TakeTo(e.Ctx, open(e, "foreign"))), rdelay.ErrInvalid, "another client")
	te.Equal(t, "source", contents(e, "source"), []string{"a"})
}
