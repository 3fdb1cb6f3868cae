package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

var (
	offerScript      = link.NewScript("offer", link.Once)
	offerKeyedScript = link.NewScript("offer_keyed", link.Once)
)

// Limits on one script call. A larger payload goes alone.
const (
	maxBatchItems = 500
	maxBatchBytes = 1 << 20
)

// When is a due time in the form that scripts take.
type When string

// At returns a fixed due time.
func At(due Score) When { return When(due.String()) }

// After returns a due time that counts from Redis's clock.
func After(delay time.Duration) When {
	return When("+" + strconv.FormatInt(ceilMicros(delay), 10))
}

func ceilMicros(d time.Duration) int64 {
	if d%time.Microsecond > 0 {
		return d.Microseconds() + 1
	}
	return d.Microseconds()
}

// Offer is an item to store.
type Offer struct {
	Entry   []byte // from NewEntry
	When    When
	Key     string
	Replace bool
}

// NewEntry copies a payload into an entry with a new tag.
func (q *Queue) NewEntry(payload []byte) []byte {
	return compat.Entry{Tag: q.tags.Next(), Payload: payload}.Bytes()
}

// Offered is what became of an Offer. With ErrDuplicate, the ID is that of the
// key's holder. With ErrNotDurable, the item is stored.
type Offered struct {
	ID  ID
	Err error
}

// FitOffers returns how many of the leading offers one call can carry.
func FitOffers(offers []Offer) int {
	bytes := 0
	for i, offer := range offers {
		if bytes += len(offer.Entry); i == maxBatchItems || i > 0 && bytes > maxBatchBytes {
			return i
		}
	}
	return len(offers)
}

// Offer stores offers that fit one call, and answers at least the first. It makes
// one attempt, so that each caller can decide on another, with link.Retry.
func (q *Queue) Offer(ctx context.Context, offers []Offer, durability link.Durability) ([]Offered, error) {
	script := offerScript
	keyed := slices.ContainsFunc(offers, func(offer Offer) bool { return offer.Key != "" })
	if keyed {
		script = offerKeyedScript
	}
	keys := q.Keys.bind(script, nil)
	args := append(make([]any, 0, 2+2*len(offers)), callerClock(), q.Keys.Channel)
	for _, offer := range offers {
		if args = append(args, string(offer.When), offer.Entry); keyed {
			args = append(args, offer.Key, flag(offer.Replace))
		}
	}

	var reply link.Reply
	var err error
	if durability == (link.Durability{}) {
		reply, err = q.link.Borrowed.Attempt(ctx, script, keys, args...)
	} else {
		reply, err = q.link.Blocking.AttemptDurably(ctx, durability, script, keys, args...)
	}
	if err != nil && !errors.Is(err, fault.ErrNotDurable) {
		return nil, q.explain(ctx, err, keys...)
	}

	results := make([]Offered, reply.Len())
	for i := range results {
		if result := reply.At(i); result.Len() > 0 {
			results[i] = Offered{ID: idOf(result), Err: fault.ErrDuplicate}
		} else {
			results[i] = Offered{ID: ID{Due: Score(result.Int64()), Tag: string(offers[i].Entry[:ownTagSize])}, Err: err}
		}
	}
	return results, nil
}

// CheckDurability fails if Redis cannot confirm offers in the way asked for.
func (q *Queue) CheckDurability(ctx context.Context, durability link.Durability) error {
	return q.link.Blocking.CheckDurability(ctx, durability, q.Keys.Timeout)
}

func scoreOf(reply link.Reply) Score {
	score, _ := reply.Score()
	return Score(score)
}

func idOf(pair link.Reply) ID {
	return ID{Due: scoreOf(pair.At(0)), Tag: pair.At(1).Text()}
}
