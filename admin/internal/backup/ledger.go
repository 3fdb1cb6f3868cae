package backup

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin/internal/hashset"
	"github.com/rdelay/rdelay/internal/store"
)

// dueHorizon bounds the memory spent on pending items that may fall due during an export.
const dueHorizon = time.Hour

// digest stands for an ID or a payload, so that millions fit in memory.
type digest uint64

var seed = maphash.MakeSeed()

func payloadDigest(payload []byte) digest { return digest(maphash.Bytes(seed, payload)) }

func digestOf[ID comparable](id ID) digest { return digest(maphash.Comparable(seed, id)) }

// ledger knows which items an export has written, so that it writes none again when the
// item turns up in another place.
//
// Pending and held items have IDs, but an item loses its ID on the ready list, and can be
// told only by its payload, which others may share. So a written item that has gone that
// way leaves a credit: one item with its payload need not be written. If an equal item uses
// the credit, the first is written when it is met, and the count is still right. That holds
// only if the first will be met or has left the queue, which decides when credits are given.
type ledger struct {
	written *hashset.Set      // each item's first ID
	held    map[digest]digest // by ID, the payloads of the held items that were written
	firstID map[digest]digest // of items that were rescheduled
	former  map[digest]bool   // the IDs that those no longer have
	failed  map[digest]bool   // retries and dead letters from before the export

	credits     map[digest]int // by payload
	nextCredits []digest       // for the next reading of the ready list

	horizon     store.Score
	dueSoon     []dueItem  // written, and pending when last seen
	leftPending store.Head // every item that was due before both its times has left
}

type dueItem struct {
	id, payload digest
	due         store.Score
}

func newLedger(stats store.Stats) *ledger {
	return &ledger{
		written: hashset.New(stats.Pending), held: map[digest]digest{},
		firstID: map[digest]digest{}, former: map[digest]bool{},
		failed: map[digest]bool{}, credits: map[digest]int{},
		horizon: store.Score(stats.Now.Add(dueHorizon).UnixMilli()),
	}
}

// admit reports whether an item is still to be written, and takes note that it will be.
func (l *ledger) admit(item *store.Item) bool {
	payload := payloadDigest(item.Payload)
	switch {
	case item.State == store.StateReady:
		return !l.useCredit(payload)
	case item.ID != "": // workers name an item when they take it from the ready list
		id := digestOf(item.ID)
		l.held[id] = payload
		return l.isNew(id) && (l.failed[id] || !l.useCredit(payload))
	case item.State == store.StateSetAside || item.Malformed != nil || item.Member.Score.Overflowed():
		return l.isNew(digestOf(item.Member.Value))
	}
	id := digestOf(item.PendingID())
	isNew := l.isNew(l.first(id))
	if isNew && item.Member.Score <= l.horizon {
		l.dueSoon = append(l.dueSoon, dueItem{id, payload, item.Member.Score})
	}
	return isNew
}

// failedEarlier keeps a retry or a dead letter from being taken for an equal item that was
// ready, which would lose its state.
func (l *ledger) failedEarlier(member store.Member) error {
	l.failed[digestOf(member.Value)] = true
	return nil
}

func (l *ledger) admitRepeat(name string) bool { return l.isNew(digestOf("repeat " + name)) }

func (l *ledger) isNew(id digest) bool { return !l.written.Add(uint64(id)) }

func (l *ledger) first(id digest) digest { return cmp.Or(l.firstID[id], id) }

func (l *ledger) useCredit(payload digest) bool {
	count := l.credits[payload]
	if count > 1 {
		l.credits[payload]--
	} else {
		delete(l.credits, payload)
	}
	return count > 0
}

func (l *ledger) rescheduled(from, to store.ID) {
	if from != (store.ID{}) {
		old := digestOf(from)
		l.firstID[digestOf(to)], l.former[old] = l.first(old), true
	}
}

// returned takes a held item that went back to the ready list, and reports whether it was written.
func (l *ledger) returned(id string) bool {
	payload, known := l.held[digestOf(id)]
	if known {
		l.nextCredits = append(l.nextCredits, payload)
	}
	return known
}

// forgetDueTimes is for when an item that is no longer pending need not have been transferred.
func (l *ledger) forgetDueTimes() { l.dueSoon = nil }

func (l *ledger) beginReady() {
	l.credit(l.nextCredits)
	l.nextCredits = nil
	slices.SortFunc(l.dueSoon, func(a, b dueItem) int { return cmp.Compare(a.due, b.due) })
	l.creditTransferred()
}

// creditTransferred may be called only if a page of the ready list is still to be read.
func (l *ledger) creditTransferred() {
	left := l.leftPending.Now
	if next := l.leftPending.NextDue; !next.IsZero() && next.Before(left) {
		left = next
	}
	for ; len(l.dueSoon) > 0 && l.dueSoon[0].due.Time().Before(left); l.dueSoon = l.dueSoon[1:] {
		if item := l.dueSoon[0]; !l.former[item.id] {
			l.credits[item.payload]++
		}
	}
}

// endReady takes the payloads that were read: those that consumers have taken since, and the others.
func (l *ledger) endReady(taken, waiting []digest) {
	l.credit(taken)
	l.nextCredits = append(l.nextCredits, waiting...)
}

func (l *ledger) credit(payloads []digest) {
	for _, payload := range payloads {
		l.credits[payload]++
	}
}
