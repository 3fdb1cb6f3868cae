package editor_test

import (
	"context"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var sharedKey = store.Target{Key: "k"}

// holdersAcrossARest gives one key to an item near the head of a long list that rests,
// and to two in its middle.
func holdersAcrossARest(t *testing.T, rest time.Duration) (f fixture, holders []store.ID) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis is too slow for a long list")
	}
	f = newFixture(te.New(t))
	ids := f.fill(60_000)
	holders = []store.ID{ids[5], ids[30_000], ids[30_001]}
	var bindings []store.Binding
	for _, id := range holders {
		bindings = append(bindings, store.Binding{ID: id, Decoded: true, Key: sharedKey.Key})
	}
	te.Must(f.store.BindKeys(f.Ctx, te.Must(f.store.ReadUnkeyed(f.Ctx, "", store.Undecoded{})), bindings))
	te.OK(t, f.Redis.HSet(f.Ctx, f.store.Keys.Removals(), "rest-until", f.Now().Add(rest).UnixMicro()).Err())
	return f, holders
}

func TestACancelInPiecesIsTrueOnlyIfNoHolderGotAway(t *testing.T) {
	for _, escapes := range []bool{false, true} {
		f, holders := holdersAcrossARest(t, time.Second)
		answer := make(chan bool)
		go func() { answer <- te.Must(f.Cancel(f.Ctx, sharedKey)) }()
		f.Await("the first holder is removed", func() bool { return !f.isPending(holders[0]) })
		escaped := false // on a starved machine the rest may end first
		if escapes {
			due := holders[1].Due.String()
			escaped = te.Must(f.Redis.ZRemRangeByScore(f.Ctx, f.store.Keys.Timeout, due, due).Result()) == 1
		}
		te.Equal(t, "cancelled", te.Receive(f.Ctx, t, answer), !escaped)
		te.Equal(t, "a holder is left", te.Present(f.store.Lookup(f.Ctx, sharedKey)), false)
	}
}

func TestAnEditThatStopsBetweenPiecesHasAnUnknownOutcome(t *testing.T) {
	for name, edit := range map[string]func(context.Context, fixture) error{
		"cancel": func(ctx context.Context, f fixture) error { return te.ErrOf(f.Cancel(ctx, sharedKey)) },
		"the second offer of a batch": func(ctx context.Context, f fixture) error {
			replace := f.offerOf("new", 0)
			replace.Key, replace.Replace = sharedKey.Key, true
			return te.ErrOf(f.OfferInOrder(ctx, []store.Offer{f.offerOf("first", 0), replace}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, holders := holdersAcrossARest(t, 5*time.Second)
			ctx, giveUp := context.WithCancel(f.Ctx)
			defer giveUp()
			result := make(chan error)
			go func() { result <- edit(ctx, f) }()
			f.Await("the first holder is removed", func() bool { return !f.isPending(holders[0]) })
			giveUp()
			te.Fails(t, te.Receive(f.Ctx, t, result), fault.ErrOutcomeUnknown)
		})
	}
}
