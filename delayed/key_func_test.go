package delayed_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// beforeColon panics if there is no colon.
var beforeColon = delayed.WithKeyFunc(func(value string) string { return value[:strings.Index(value, ":")] }) //nolint:gocritic // the panic is tested

func TestAKeyFunctionGivesEachOfferItsKey(t *testing.T) {
	e := te.New(t)
	q := open(e, beforeColon)
	id := te.Must(q.Offer(e.Ctx, "ann:1", time.Hour))
	holder, err := q.Offer(e.Ctx, "ann:2", time.Hour, delayed.WithKey("ann"))
	te.Fails(t, err, rdelay.ErrDuplicate)
	te.Equal(t, "the holder", holder == id, true)

	te.Must(q.Offer(e.Ctx, "ann:3", time.Hour, delayed.WithReplace()))
	te.Must(q.OfferBatch(e.Ctx, []delayed.OfferRequest[string]{{Value: "bob:1", Delay: time.Hour}}))
	te.Equal(t, "ann's item", te.Found(q.LookupKey(e.Ctx, "ann")).Value, "ann:3")
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "bob")), true)
	te.Equal(t, "pending", pendingValues(e, q), []string{"ann:3"})
}

func TestABadKeyFromAKeyFunctionStoresNothing(t *testing.T) {
	e := te.New(t)
	q := open(e, beforeColon)
	for value, cause := range map[string]string{
		"no colon":                      "the key function panicked",
		":1":                            "not 0, from the key function",
		strings.Repeat("x", 1025) + ":": "not 1025, from the key function",
	} {
		te.Fails(t, te.ErrOf(q.Offer(e.Ctx, value, 0)), rdelay.ErrInvalid, cause)
	}
	te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "ann:1", 0, delayed.WithKey("bob"))), rdelay.ErrInvalid, `WithKey has "bob"`, `returns "ann"`)
	te.Equal(t, "keys", allKeys(e), nil)
}

func TestOpenRefusesAKeyFunctionThatCannotWork(t *testing.T) {
	e := te.New(t)
	for cause, option := range map[string]delayed.Option{
		"needs a func(string) string for this queue, not a func(int) string": delayed.WithKeyFunc(func(int) string { return "" }),
		"not nil": delayed.WithKeyFunc[string](nil),
	} {
		te.Fails(t, te.ErrOf(delayed.Open(e.Ctx, e.Client, name, compat.String(), option)), rdelay.ErrInvalid, cause)
	}
}
