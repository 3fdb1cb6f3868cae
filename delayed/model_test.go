package delayed_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// model is what a queue should hold, in the plainest terms.
type model struct {
	t      *testing.T
	e      *te.Env
	q      *delayed.Queue[string]
	random *rand.Rand

	pending []delayed.Item[string] // in offer order
	issued  []delayed.ID
}

// Due times before this are past, and those from it on will not come.
const future = 4e12

func TestRandomOperationsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e := te.New(t)
			m := &model{t: t, e: e, q: openIdle(e), random: rand.New(rand.NewPCG(seed, 0))}
			operations := []func(){m.offer, m.offer, m.offer, m.offer, m.offer, m.cancel, m.reschedule, m.byKey, m.remove, m.pop, m.rare}
			for range 250 {
				operations[m.random.IntN(len(operations))]()
				m.check()
			}
		})
	}
}

func (m *model) value() string { return strconv.Itoa(m.random.IntN(8)) }

func (m *model) due() time.Time {
	return time.UnixMilli(1 + m.random.Int64N(5) + future*m.random.Int64N(2))
}

func (m *model) someID() delayed.ID {
	if len(m.issued) == 0 {
		m.offer()
	}
	return m.issued[len(m.issued)-1-m.random.IntN(min(len(m.issued), 20))]
}

func (m *model) add(item delayed.Item[string]) {
	m.pending, m.issued = append(m.pending, item), append(m.issued, item.ID)
}

// drop removes the first matching item, and checks the queue's answer against that.
func (m *model) drop(queueFoundIt bool, match func(delayed.Item[string]) bool) (item delayed.Item[string]) {
	m.t.Helper()
	i := slices.IndexFunc(m.pending, match)
	te.Equal(m.t, "found", queueFoundIt, i >= 0)
	if i >= 0 {
		item = m.pending[i]
		m.pending = slices.Delete(m.pending, i, i+1)
	}
	return item
}

func hasID(id delayed.ID) func(delayed.Item[string]) bool {
	return func(item delayed.Item[string]) bool { return item.ID == id }
}

func hasKey(key string) func(delayed.Item[string]) bool {
	return func(item delayed.Item[string]) bool { return key != "" && item.Key == key }
}

func (m *model) offer() {
	item := delayed.Item[string]{Value: m.value(), Due: m.due()}
	var options []delayed.OfferOption
	kind := m.random.IntN(4)
	if kind >= 2 {
		item.Key = m.value()
		options = keyed(item.Key)
	}
	if kind == 3 {
		options = append(options, delayed.WithReplace())
		m.pending = slices.DeleteFunc(m.pending, hasKey(item.Key))
	}
	var err error
	item.ID, err = m.q.OfferAt(m.e.Ctx, item.Value, item.Due, options...)
	taken := slices.ContainsFunc(m.pending, hasKey(item.Key))
	te.Equal(m.t, "refused", errors.Is(err, rdelay.ErrDuplicate), taken)
	if !taken {
		m.add(te.Must(item, err))
	}
}

func (m *model) cancel() {
	id := m.someID()
	m.drop(te.Must(m.q.Cancel(m.e.Ctx, id)), hasID(id))
}

func (m *model) reschedule() {
	old, due := m.someID(), m.due()
	id, ok, err := m.q.Reschedule(m.e.Ctx, old, due)
	if item := m.drop(te.Must(ok, err), hasID(old)); ok {
		item.ID, item.Due = id, due
		m.add(item)
	}
}

func (m *model) byKey() {
	key, due := m.value(), m.due()
	if m.random.IntN(2) == 0 {
		m.drop(te.Must(m.q.CancelKey(m.e.Ctx, key)), hasKey(key))
		return
	}
	id, ok, err := m.q.RescheduleKey(m.e.Ctx, key, due)
	if item := m.drop(te.Must(ok, err), hasKey(key)); ok {
		item.ID, item.Due = id, due
		m.add(item)
	}
}

func (m *model) remove() {
	value := m.value()
	contained := te.Must(m.q.Contains(m.e.Ctx, value))
	te.Equal(m.t, "removed what it contains", te.Must(m.q.Remove(m.e.Ctx, value)), contained)
	m.drop(contained, func(item delayed.Item[string]) bool { return item.Value == value })
}

func (m *model) pop() {
	item, ok, err := m.q.PopPending(m.e.Ctx)
	first := m.drop(te.Must(ok, err), func(delayed.Item[string]) bool { return true })
	te.Equal(m.t, "popped", fmt.Sprint(item), fmt.Sprint(first))
}

func (m *model) rare() {
	if m.random.IntN(8) > 0 {
		m.transfer()
		return
	}
	te.Equal(m.t, "cleared", te.Must(m.q.Clear(m.e.Ctx)), len(m.pending))
	m.pending = nil
}

func (m *model) transfer() {
	isDue := func(item delayed.Item[string]) bool { return item.Due.UnixMilli() < future }
	var want []string
	for _, item := range m.inDueOrder() {
		if isDue(item) {
			want = append(want, item.Value)
		}
	}
	m.pending = slices.DeleteFunc(m.pending, isDue)

	mover := te.Must(delayed.Open(m.e.Ctx, m.e.Client, name, compat.String()))
	defer mover.Close()
	te.Equal(m.t, "taken", takeN(m.e, mover, len(want)), want)
}

func (m *model) inDueOrder() []delayed.Item[string] {
	return slices.SortedStableFunc(slices.Values(m.pending), func(a, b delayed.Item[string]) int { return a.Due.Compare(b.Due) })
}

func (m *model) check() {
	m.t.Helper()
	var got []delayed.Item[string]
	for item, err := range m.q.Pending(m.e.Ctx) {
		got = append(got, te.Must(item, err))
	}
	te.Equal(m.t, "pending", fmt.Sprint(got), fmt.Sprint(m.inDueOrder()))
	var offerOrder []string
	for _, item := range m.pending {
		offerOrder = append(offerOrder, item.Value)
	}
	te.Equal(m.t, "listed", listedValues(m.e), offerOrder)
	te.Equal(m.t, "ready", te.Must(m.q.Ready().Len(m.e.Ctx)), 0)
	checkListMatchesSet(m.t, m.e)
}
