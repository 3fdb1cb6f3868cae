//go:build integration

package interop_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func listsAndRemoves(s *stage, producer, other side) {
	// Offer order is due order here, since Java lists by one and Go by the other.
	values := append([]string{"first"}, payloads()...)
	for i, value := range values {
		producer.Offer(value, time.Duration(i+1)*time.Hour)
	}
	te.Equal(s, "size", other.Size(), len(values))
	te.Equal(s, "listed", other.ReadAll(), values)
	te.Equal(s, "contains a stranger", other.Contains("stranger"), false)
	te.Equal(s, "removed a stranger", other.Remove("stranger"), false)

	peeked, _ := other.Peek()
	polled, _ := other.Poll()
	te.Equal(s, "peeked and polled", []string{peeked, polled}, []string{"first", "first"})

	for i, value := range slices.Backward(payloads()) {
		te.Equal(s, "contains", other.Contains(value), true)
		te.Equal(s, "removed", other.Remove(value), true)
		te.Equal(s, "left for the producer", producer.ReadAll(), payloads()[:i])
	}
	s.wantNoKeys()
}

func javaSeesCancelAndReschedule(s *stage) {
	java, gopher := s.openJava(still), s.openGo(still)
	for _, producer := range []side{java, gopher} {
		for _, value := range []string{"cancelled", "rescheduled", "kept"} {
			producer.Offer(value, time.Hour)
		}
	}

	for _, item := range gopher.items() {
		// An ID passes through its text form, as it would through a database.
		id := te.Must(delayed.ParseID(item.ID.String()))
		switch item.Value {
		case "cancelled":
			te.Equal(s, "cancelled", te.Must(gopher.q.Cancel(s.ctx, id)), true)
		case "rescheduled":
			te.Found(gopher.q.Reschedule(s.ctx, id, item.Due.Add(-time.Minute)))
		}
	}

	want := []string{"kept", "kept", "rescheduled", "rescheduled"}
	te.Equal(s, "Java's size", java.Size(), len(want))
	te.Equal(s, "Java's list", java.ReadAll(), want)
	te.Equal(s, "Java removed a cancelled item", java.Remove("cancelled"), false)
	for _, value := range want {
		te.Equal(s, "Java removed "+value, java.Remove(value), true)
	}
	s.wantNoKeys()
}

func javaMovesRescheduledItem(s *stage) {
	java, gopher := s.openIdleJava(), s.openGo(still)
	java.Offer("stays", time.Hour)
	java.Offer("hurried", 2*time.Hour)

	te.Found(gopher.q.Reschedule(s.ctx, gopher.items()[1].ID, time.Now()))

	te.Equal(s, "taken", java.Take(), "hurried")
	te.Equal(s, "Java's list", java.ReadAll(), []string{"stays"})
}

func javaFreesOfferKeys(s *stage) {
	java, gopher := s.openIdleJava(), s.openGo(still)
	key := delayed.WithKey("order-42")

	te.Must(gopher.q.Offer(s.ctx, "replaced", time.Hour, key))
	te.Must(gopher.q.Offer(s.ctx, "removed", time.Hour, key, delayed.WithReplace()))
	te.Equal(s, "Java's list", java.ReadAll(), []string{"removed"})
	te.Equal(s, "Java removed it", java.Remove("removed"), true)

	te.OK(s, te.ErrOf(gopher.q.Offer(s.ctx, "moved", 0, key)))
	te.Equal(s, "taken", java.Take(), "moved")
	te.OK(s, te.ErrOf(gopher.q.Offer(s.ctx, "again", time.Hour, key)))
}

// Above 10,000 shuffled items, Go's transfer may rearrange the list that Java reads.
func javaReadsLongQueue(s *stage) {
	const due, distant = 1000, 11_000
	now := time.Now()
	var requests []delayed.OfferRequest[string]
	var want []string
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(due + distant) {
		request := delayed.OfferRequest[string]{Value: strconv.Itoa(n), At: now.Add(time.Duration(n-due) * time.Second)}
		if n >= due {
			request.At = request.At.Add(time.Hour)
			want = append(want, request.Value)
		}
		requests = append(requests, request)
	}
	te.Must(s.openGo(still).q.OfferBatch(s.ctx, requests))

	java, gopher := s.openJava(still), s.openGo(moving)
	for n := range due {
		te.Equal(s, "taken", gopher.Take(), strconv.Itoa(n))
	}
	te.Equal(s, "Java's list", sorted(java.ReadAll()), sorted(want))
	te.Equal(s, "Java removed one", java.Remove(want[0]), true)
	te.Equal(s, "sizes", []int{java.Size(), gopher.Size()}, []int{distant - 1, distant - 1})
}
