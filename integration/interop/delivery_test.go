//go:build integration

package interop_test

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// deliversOnTime sends one item at a time, so that each has to wake an idle transfer.
func deliversOnTime(s *stage, producer, consumer side) {
	const delay = 40 * time.Millisecond
	for _, payload := range payloads() {
		// Java's clock counts whole milliseconds.
		earliest := time.Now().Truncate(time.Millisecond).Add(delay)
		producer.Offer(payload, delay)
		te.Equal(s, "taken", consumer.Take(), payload)
		if early := time.Until(earliest); early > 0 {
			s.Errorf("%.20q arrived %v early", payload, early)
		}
	}
	s.wantNoKeys()
}

func bothMoveEachItemOnce(s *stage) {
	const perSide = 200
	java := s.openJava(moving)

	// Who wins each race is chance, so go on until each side has won some.
	for round := 0; ; round++ {
		s.movedByGo.Store(0)
		gopher := s.openGo(moving)
		var offered, taken [2][]string
		var running sync.WaitGroup
		for i, side := range []side{java, gopher} {
			for n := range perSide {
				offered[i] = append(offered[i], fmt.Sprint(round, i, n))
			}
			running.Go(func() {
				for n, value := range offered[i] {
					side.Offer(value, time.Duration(n%3)*time.Millisecond)
				}
				taken[i] = takeN(side, perSide)
			})
		}
		running.Wait()
		gopher.q.Close() // Its last transfer has now been counted.

		te.Equal(s, "taken", sorted(slices.Concat(taken[:]...)), sorted(slices.Concat(offered[:]...)))
		s.wantNoKeys()
		if moved := s.movedByGo.Load(); 0 < moved && moved < 2*perSide {
			return
		}
	}
}

// The ties are more than Java moves in one call.
func javaKeepsOrderOfTies(s *stage) {
	gopher, due := s.openGo(still), time.Now()
	var values []string
	for n := range 300 {
		values = append(values, strconv.Itoa(n))
		te.Must(gopher.q.OfferAt(s.ctx, values[n], due))
	}
	te.Equal(s, "taken", takeN(s.openJava(moving), len(values)), values)
}

// Each message replaces Java's timer, so announcing a later item would stall it.
func laterOffersKeepJavasTimer(s *stage) {
	java, gopher := s.openIdleJava(), s.openGo(still)
	java.Offer("soon", 300*time.Millisecond)

	distant := te.Must(gopher.q.Offer(s.ctx, "rescheduled", time.Hour))
	te.Must(gopher.q.OfferBatch(s.ctx, []delayed.OfferRequest[string]{{Value: "batched", Delay: time.Hour}}))
	te.Found(gopher.q.Reschedule(s.ctx, distant, time.Now().Add(2*time.Hour)))

	te.Equal(s, "taken", gopher.Take(), "soon")
}

func namesMapToTheSameKeys(s *stage) {
	for _, s.name = range []string{"{tenant}:orders", "{orders}", "a{b", "a}b", "a{}b", "订单 🙂"} {
		java, gopher := s.openJava(still), s.openGo(moving)
		java.Offer(s.name, time.Millisecond)
		te.Equal(s, "taken", gopher.Take(), s.name)
		te.Equal(s, "Java's size of "+s.name, java.Size(), 0)
	}
}

func outlivesJavaProducer(s *stage) {
	s.openJava(still).OfferAll(payloads(), 200*time.Millisecond)
	te.OK(s, s.peer.Exit())

	te.Equal(s, "taken", sorted(takeN(s.openGo(moving), len(payloads()))), sorted(payloads()))
	s.wantNoKeys()
}
