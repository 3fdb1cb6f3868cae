//go:build integration

package interop_test

import (
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

// The scenarios of a release share its JVM, which costs more than they do.
func TestRedisson(t *testing.T) {
	scenarios := []struct {
		name string
		run  func(*stage)
	}{
		{"Java offers, Java moves, Go takes", func(s *stage) { deliversOnTime(s, s.openJava(moving), s.openGo(still)) }},
		{"Java offers, Go moves, Go takes", func(s *stage) { deliversOnTime(s, s.openJava(still), s.openGo(moving)) }},
		{"Go offers, Java moves, Java takes", func(s *stage) { deliversOnTime(s, s.openGo(still), s.openJava(moving)) }},
		{"Go offers, Go moves, Java takes", func(s *stage) { deliversOnTime(s, s.openGo(moving), s.openJava(still)) }},
		{"both move at once", bothMoveEachItemOnce},
		{"Java keeps the order of Go's ties", javaKeepsOrderOfTies},
		{"Go's offers keep Java's timer", laterOffersKeepJavasTimer},
		{"names with braces", namesMapToTheSameKeys},
		{"Java lists and removes Go's", func(s *stage) { listsAndRemoves(s, s.openGo(still), s.openJava(still)) }},
		{"Go lists and removes Java's", func(s *stage) { listsAndRemoves(s, s.openJava(still), s.openGo(still)) }},
		{"Java sees cancel and reschedule", javaSeesCancelAndReschedule},
		{"Java moves what Go rescheduled", javaMovesRescheduledItem},
		{"Java frees Go's keys", javaFreesOfferKeys},
		{"Java reads a long queue", javaReadsLongQueue},
		// This one ends the JVM, so it is the last.
		{"Java has exited", outlivesJavaProducer},
	}
	for _, release := range javapeer.Releases() {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			server := redisserver.Start(t)
			peer := javapeer.Start(t, release, javapeer.Single(server.Addr()))
			for _, scenario := range scenarios {
				t.Run(scenario.name, func(t *testing.T) { scenario.run(newStage(t, server, peer)) })
			}
		})
	}
}
