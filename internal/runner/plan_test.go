package runner

import (
	"fmt"
	"testing"
	"time"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const flood = 1_000_000

func weighing(weight int) func(*Queue) { return func(q *Queue) { q.Weight = weight } }

func TestSlotsFollowTheWeights(t *testing.T) {
	for _, slots := range []int{1, 7, 70} {
		p := newPlanner(t, slots)
		for _, weight := range []int{1, 2, 4} {
			p.lane(fmt.Sprint(weight), flood, weighing(weight))
		}
		te.Equal(t, fmt.Sprint(slots, " slots"), p.serve(700/slots), map[string]int{"1": 100, "2": 200, "4": 400})
	}
}

func TestAQuietLaneIsNextAndHasSavedNothingUp(t *testing.T) {
	p := newPlanner(t, 1)
	p.lane("flooded", flood, nil)
	quiet := p.lane("quiet", 0, nil)
	te.Equal(t, "alone", p.serve(500), map[string]int{"flooded": 500})
	quiet.wake(flood)
	te.Equal(t, "the next slot", p.serve(1), map[string]int{"quiet": 1})
	te.Equal(t, "afterwards", p.serve(100), map[string]int{"flooded": 50, "quiet": 50})
}

func TestALaneGetsNoMoreThanItCanUse(t *testing.T) {
	p := newPlanner(t, 20)
	p.lane("capped", flood, func(q *Queue) { q.Concurrency, q.Weight = 2, 1000 })
	p.lane("short", 3, weighing(1000))
	p.lane("long", flood, nil)
	te.Equal(t, "slots", p.serve(1), map[string]int{"capped": 2, "short": 3, "long": 15})
}

func TestASingleLaneMayClaimMoreThanItHasSeen(t *testing.T) {
	p := newPlanner(t, 20)
	p.lane("only", 1, nil)
	p.lane("idle", 0, nil)
	te.Equal(t, "slots", p.serve(1), map[string]int{"only": 20})
}

func TestOnlyQuickHandlersAreServedInBatches(t *testing.T) {
	for pace, lanesServed := range map[time.Duration]int{0: 8, time.Second: 8, shareTime / 4: 2, time.Nanosecond: 1} {
		p := newPlanner(t, 8)
		for i := range 8 {
			p.lane(fmt.Sprint(i), flood, nil).pace = pace
		}
		te.Equal(t, fmt.Sprint("lanes served at a pace of ", pace), len(p.serve(1)), lanesServed)
	}
}

func TestLanesThatMayNotClaimGetNothing(t *testing.T) {
	for why, block := range map[string]func(*Lane){
		"paused":    func(l *Lane) { l.paused = true },
		"suspended": func(l *Lane) { l.suspended = true },
		"abandoned": func(l *Lane) { l.abandoned = maxAbandoned(l.Concurrency) },
	} {
		p := newPlanner(t, 4)
		blocked := p.lane("blocked", flood, weighing(100))
		p.lane("other", flood, nil)
		block(blocked)
		blocked.refresh()
		te.Equal(t, why, p.serve(2), map[string]int{"other": 8})
	}
}

func TestAbandonedHandlersOfManyLanesStopThemAll(t *testing.T) {
	p := newPlanner(t, 4)
	p.lane("innocent", flood, nil)
	p.abandoned = 63
	te.Equal(t, "below the bound", p.serve(1), map[string]int{"innocent": 4})
	p.abandoned++
	te.Equal(t, "at the bound", p.serve(1), nil)
}

func TestARevokedGrantCostsNoSlotAndNoTurn(t *testing.T) {
	p := newPlanner(t, 1)
	first := p.lane("first", flood, nil)
	p.lane("second", flood, nil)
	p.plan()
	te.Equal(t, "free while granted", p.free(), 0)
	first.revoke()
	first.refresh()
	te.Equal(t, "free", p.free(), 1)
	te.Equal(t, "backlog", first.backlog, flood)
	te.Equal(t, "slots", p.serve(4), map[string]int{"first": 2, "second": 2})
	te.Equal(t, "its place", first.position, 2)
}
