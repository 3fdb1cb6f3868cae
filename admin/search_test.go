package admin_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// jsonDecoder reads JSON, and searches it whatever the case of its letters.
type jsonDecoder struct{}

func (jsonDecoder) Decode(payload []byte) (decoded compat.Decoded, err error) {
	decoded.Class = "com.shop.Task"
	err = json.Unmarshal(payload, &decoded.Value)
	return decoded, err
}

func (jsonDecoder) Search(text string) func([]byte) (bool, error) {
	return func(payload []byte) (bool, error) {
		return bytes.Contains(bytes.ToLower(payload), []byte(text)), nil
	}
}

func in(states ...admin.State) admin.Selector { return admin.Selector{States: states} }

func texts(items []admin.Item) (all []string) {
	for _, item := range items {
		all = append(all, string(item.Payload))
	}
	return all
}

func search(e *te.Env, selector admin.Selector) (found []string, tally admin.Tally) {
	tally = te.Must(open(e).Search(e.Ctx, selector, nil, func(item admin.Item) bool {
		found = append(found, string(item.Payload))
		return true
	}))
	return found, tally
}

// retryWithKey makes a payload wait an hour for a retry. The ready list must be empty.
func retryWithKey(e *te.Env, payload, key string) {
	settlement := store.Settlement{Lease: hold(e, payload, "").Lease, Verdict: store.Retry, Delay: time.Hour, Cause: "timeout", Key: key}
	te.Must(inside(e).Settle(e.Ctx, []store.Settlement{settlement}))
}

// fillEveryState stores one item in each state, whose payload is the state's name.
func fillEveryState(e *te.Env) {
	te.Must(open(e).Offer(e.Ctx, []byte("pending"), admin.At(farFuture), delayed.WithKey("k")))
	hold(e, "in-flight", "")
	retryWithKey(e, "retrying", "k")
	hold(e, "dead", store.Bury)
	setAside(e, 5, entry(1, "set-aside"))
	te.Must(e.Redis.RPush(e.Ctx, name, "ready").Result())
}

func TestEachSelectorInEveryState(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	before := export(e)
	for what, c := range map[string]struct {
		selector admin.Selector
		want     string
	}{
		"nothing":           {admin.Selector{}, "pending ready in-flight retrying dead set-aside"},
		"text":              {admin.Selector{Contains: "ead"}, "ready dead"},
		"key":               {admin.Selector{Key: "k"}, "pending retrying"},
		"another key":       {admin.Selector{Key: "other"}, ""},
		"error":             {admin.Selector{ErrorContains: "stock"}, "dead"},
		"within":            {admin.Selector{DueWithin: time.Minute}, "dead set-aside"},
		"within a day":      {admin.Selector{DueWithin: 24 * time.Hour}, "in-flight retrying dead set-aside"},
		"after, included":   {admin.Selector{DueAfter: farFuture}, "pending"},
		"before, not":       {admin.Selector{DueAfter: time.UnixMilli(6), DueBefore: farFuture}, "in-flight retrying dead"},
		"attempts":          {admin.Selector{Where: `attempts > 0 && error != "timeout"`}, "dead"},
		"key in where":      {admin.Selector{Where: `key == "k"`}, "pending retrying"},
		"no key, no match":  {admin.Selector{Where: `key != "k"`}, ""},
		"no time, no match": {admin.Selector{Where: `due < date("1960-01-01")`}, ""},
		"date in a zone":    {admin.Selector{Where: `due == date("2100-01-01 08:00:00")`, Zone: time.FixedZone("", 8*3600)}, "pending"},
		"two at once":       {admin.Selector{Key: "k", Contains: "try"}, "retrying"},
	} {
		c.selector.States = admin.States()
		found, tally := search(e, c.selector)
		te.Equal(t, what, strings.Join(found, " "), c.want)
		te.Equal(t, what+": matched", tally.Matched, len(found))
	}

	for _, state := range admin.States() {
		item := items(e, state)[0]
		te.Equal(t, "looked up", te.Found(open(e).Lookup(e.Ctx, item.Ref())), item)
		found, _ := search(e, admin.Selector{States: admin.States(), IDs: []string{item.Ref(), "unknown", item.Ref()}})
		te.Equal(t, "by ID", found, []string{string(state)})
	}
	te.Equal(t, "an unknown ID", te.Present(open(e).Lookup(e.Ctx, "unknown")), false)
	te.Equal(t, "the first due holder", te.Found(open(e).LookupKey(e.Ctx, "k")), items(e, admin.StateRetrying)[0])
	te.Equal(t, "an unknown key", te.Present(open(e).LookupKey(e.Ctx, "other")), false)
	te.Equal(t, "the queue", export(e), before)
}

func TestABadSelectorNamesTheCause(t *testing.T) {
	ready := []admin.State{admin.StateReady}
	for phrase, selector := range map[string]admin.Selector{
		"(1:12)":                {Where: `value.kind = "COUPON"`, Decoder: jsonDecoder{}},
		"unknown name kind (2:": {Where: "attempts > 1 &&\nkind == 1"},
		"expected bool":         {Where: "attempts + 1"},
		"mismatched types":      {Where: `attempts > "2"`},
		"need a Decoder":        {Where: "value == 1"},
		"the limit is 4096":     {Where: strings.Repeat("(", 1<<20)},
		"none of pending":       in("late"),
		"no key for ready":      {States: ready, Key: "k"},
		"no due time for ready": {States: ready, DueWithin: time.Hour},
		"have no error":         {ErrorContains: "timeout"},
		"is not an ID":          {IDs: []string{"88123"}},
		"is negative":           {DueWithin: -time.Hour},
		"no time is both":       {DueAfter: farFuture, DueBefore: farFuture},
	} {
		te.Fails(t, selector.Validate(), rdelay.ErrInvalid, phrase)
	}
}

func TestWhatCannotBeReadIsCountedAndNeverMatches(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, `{"kind":"COUPON","cents":5}`, `{"kind":"ORDER","cents":900}`, `{"kind":"ORDER"}`, `"text"`, "\xff")
	te.Must(e.Redis.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: 1e13, Member: "malformed"}).Result())
	for where, want := range map[string][2]int{
		`value.kind == "COUPON"`:        {1, 3},
		`value.kind != "COUPON"`:        {2, 3},
		`!(value.cents > 100)`:          {1, 4},
		`value.cents == nil`:            {1, 3},
		`value.kind`:                    {0, 6},
		`class == "com.shop.Task"`:      {4, 2},
		`attempts == 0`:                 {5, 1},
		`len(1..attempts+2000000) == 0`: {0, 6},
	} {
		_, tally := search(e, admin.Selector{Where: where, Decoder: jsonDecoder{}})
		te.Equal(t, where, [2]int{tally.Matched, tally.Unreadable}, want)
		te.Equal(t, where+": a cause", tally.Cause != nil, true)
	}
	found, _ := search(e, admin.Selector{Contains: "coupon", Decoder: jsonDecoder{}})
	te.Equal(t, "the decoder's search", found, []string{`{"kind":"COUPON","cents":5}`})
}

func TestAMisspeltFieldSelectsNothing(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, `{"kind":"COUPON","user":{"id":1}}`, `{"kind":"ORDER","user":{"id":2}}`)
	where := func(text string) admin.Selector { return admin.Selector{Where: text, Decoder: jsonDecoder{}} }
	te.Fails(t, te.ErrOf(open(e).Select(e.Ctx, where(`value.knid != "ORDER"`), admin.SelectOptions{})), rdelay.ErrInvalid, "no item that was read has value.knid")
	te.Equal(t, "with no match", pick(e, where(`value.user.ID == 1`)).UnknownFields, []string{"value.user.ID"})
	te.Equal(t, "a field that may be absent", pick(e, where(`value?.note == nil && value.user.id == 1`)).Matched, 1)
}

func TestUnlikeTypesSelectNothing(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, `"88123"`, `"88124"`, `"88125"`)
	selection := pick(e, admin.Selector{Where: "value != 88123", Decoder: jsonDecoder{}})
	te.Equal(t, "matched and unreadable", [2]int{selection.Matched, selection.Unreadable}, [2]int{0, 3})
	te.Equal(t, "cause", strings.Contains(selection.Cause.Error(), "cannot be compared with the number 88123"), true)
}

func TestNoActionRestsOnAGuess(t *testing.T) {
	e := te.New(t)
	const kryoObject = "\x01\x00com.shop.Ite\xed7"
	offer(e, farFuture, kryoObject)
	seven := admin.Selector{Contains: "7"}
	page := te.Must(open(e).Page(e.Ctx, seven, admin.PageOptions{}))
	te.Equal(t, "a guess is shown", []bool{page.Items[0].Guess, page.Guessed == 1, page.Unreadable == 0}, []bool{true, true, true})
	te.Fails(t, te.ErrOf(open(e).Select(e.Ctx, seven, admin.SelectOptions{})), rdelay.ErrInvalid, "only a guess", "Decoder")

	offer(e, farFuture, "order-7")
	selection := pick(e, seven)
	te.Equal(t, "matched, guessed and unreadable", []int{selection.Matched, selection.Guessed, selection.Unreadable}, []int{1, 1, 1})
	te.Must(selection.Remove(e.Ctx, admin.ActionOptions{}))
	te.Equal(t, "left", texts(items(e, admin.StatePending)), []string{kryoObject})
}

// pages reads all pages, and calls between after each.
func pages(e *te.Env, selector admin.Selector, limit int, between func(admin.Page)) (all []admin.Item) {
	for options := (admin.PageOptions{Limit: limit}); ; {
		page := te.Must(open(e).Page(e.Ctx, selector, options))
		all = append(all, page.Items...)
		if options.Cursor = page.Next; page.Next == "" {
			return all
		}
		between(page)
	}
}

func TestPagesHoldEachItemOnceWhileOthersLeave(t *testing.T) {
	e := te.New(t)
	for i, value := range numbered("held", 9) {
		hold(e, value, []store.Verdict{"", store.Retry, store.Bury}[i%3])
	}
	for _, value := range numbered("keyed", 3) {
		retryWithKey(e, value, "k")
	}
	offer(e, farFuture, numbered("tied", 5)...)
	for i, score := range []float64{math.Inf(-1), -1.5, math.Inf(1)} {
		te.Must(e.Redis.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: score, Member: entry(uint64(i), "odd")}).Result())
	}
	for _, value := range numbered("not an entry, and with a long start ", 3) {
		setAside(e, 5, []byte(value))
	}
	te.Must(e.Redis.RPush(e.Ctx, name, "a", "b", "b", "b", "c").Result())

	all := in(admin.States()...)
	want := te.Must(open(e).Page(e.Ctx, all, admin.PageOptions{})).Items
	te.Equal(t, "items", len(want), 28)
	byID, byKey := all, all
	for _, item := range want {
		byID.IDs = append(byID.IDs, item.Ref())
	}
	byKey.Key = "k"
	for _, limit := range []int{1, 2, 28} {
		te.Equal(t, "all", pages(e, all, limit, func(admin.Page) {}), want)
		te.Equal(t, "by ID", sorted(texts(pages(e, byID, limit, func(admin.Page) {}))), sorted(texts(want)))
		te.Equal(t, "by key", sorted(texts(pages(e, byKey, limit, func(admin.Page) {}))), numbered("keyed", 3))
	}

	removable := in(admin.StatePending, admin.StateRetrying, admin.StateDead, admin.StateSetAside)
	want = te.Must(open(e).Page(e.Ctx, removable, admin.PageOptions{})).Items
	te.Equal(t, "while each page is removed", pages(e, removable, 1, func(page admin.Page) {
		one := admin.Selector{States: removable.States, IDs: []string{page.Items[0].ID}}
		te.Equal(t, "removed", te.Must(pick(e, one).Remove(e.Ctx, admin.ActionOptions{})), admin.Outcome{Changed: 1})
	}), want)
}

func TestReadyPagesAndRefsFollowConsumers(t *testing.T) {
	e := te.New(t)
	values := numbered("v", 1300)
	te.Must(e.Redis.RPush(e.Ctx, name, values).Result())
	last := items(e, admin.StateReady)[1299]
	te.Equal(t, "pages", texts(pages(e, in(admin.StateReady), 200, func(admin.Page) {
		te.Must(e.Redis.LTrim(e.Ctx, name, 150, -1).Result())
	})), values)
	te.Equal(t, "where the last is now", te.Found(open(e).Lookup(e.Ctx, last.Ref())).Position, 399)

	first := te.Must(open(e).Page(e.Ctx, in(admin.StateReady), admin.PageOptions{Limit: 10}))
	te.Must(e.Redis.LTrim(e.Ctx, name, 20, -1).Result())
	next := te.Must(open(e).Page(e.Ctx, in(admin.StateReady), admin.PageOptions{Limit: 1, Cursor: first.Next}))
	te.Equal(t, "after a page that was consumed", texts(next.Items), values[920:921])
	te.Equal(t, "a consumed item", te.Present(open(e).Lookup(e.Ctx, first.Items[0].Ref())), false)
}

func TestAStoppedSearchGoesOnFromItsCursor(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, numbered("v", 1200)...)
	selector := admin.Selector{Contains: "100"}
	ctx, stop := context.WithCancel(e.Ctx)
	defer stop()
	var reported int
	first, err := open(e).Page(ctx, selector, admin.PageOptions{Progress: func(done, total int) {
		te.Equal(t, "the total", total, 1200)
		reported = done
		stop()
	}})
	te.Fails(t, err, context.Canceled)
	rest := te.Must(open(e).Page(e.Ctx, selector, admin.PageOptions{Cursor: first.Next}))
	want, _ := search(e, selector)
	te.Equal(t, "found", texts(append(first.Items, rest.Items...)), want)
	te.Equal(t, "read", [2]int{first.Read, rest.Read}, [2]int{reported, 1200 - reported})

	for _, cursor := range []string{"junk", first.Next} {
		te.Fails(t, te.ErrOf(open(e).Page(e.Ctx, in(admin.StateDead), admin.PageOptions{Cursor: cursor})), rdelay.ErrInvalid, "not the cursor")
	}
}

func TestAPageOfLargePayloadsIsShortAndSoIsItsCursor(t *testing.T) {
	e := te.New(t)
	large := strings.Repeat("x", 2<<20)
	offer(e, farFuture, large, large, large)
	page := te.Must(open(e).Page(e.Ctx, admin.Selector{}, admin.PageOptions{}))
	te.Equal(t, "items", len(page.Items), 2)
	te.Equal(t, "a short cursor", len(page.Next) > 0 && len(page.Next) < 100, true)
}

func TestCountByPeriodAgreesWithSelectors(t *testing.T) {
	e := te.New(t)
	for i, n := range []int{1, 2, 0, 3} {
		offer(e, farFuture.Add(time.Duration(i-1)*time.Hour), numbered("v", n)...)
	}
	bounds := []time.Time{farFuture, farFuture.Add(time.Hour), farFuture.Add(2 * time.Hour)}
	te.Equal(t, "counts", te.Must(open(e).CountByPeriod(e.Ctx, bounds...)), []int{1, 2, 0, 3})
	te.Equal(t, "selected", pick(e, admin.Selector{DueAfter: bounds[0], DueBefore: bounds[2]}).Matched, 2)
	te.Fails(t, te.ErrOf(open(e).CountByPeriod(e.Ctx, bounds[1], bounds[0])), rdelay.ErrInvalid, "rising")
}

func TestStatsOfManyQueuesKeepsErrorsApart(t *testing.T) {
	e := te.New(t)
	names := append(numbered("q", 260), "", "damaged")
	te.Must(e.Redis.RPush(e.Ctx, names[255], "a", "b").Result())
	te.Must(e.Redis.Set(e.Ctx, "damaged", "text", 0).Result())
	results := admin.StatsOf(e.Ctx, e.Client, names)
	for i, result := range results[:260] {
		te.OK(t, result.Err)
		te.Equal(t, "counts", fmt.Sprint(result.Name, result.Ready == 2), fmt.Sprint(names[i], i == 255))
	}
	te.Fails(t, results[260].Err, rdelay.ErrInvalid, "empty")
	te.Fails(t, results[261].Err, rdelay.ErrWrongType, "is a string")
}
