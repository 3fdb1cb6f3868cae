package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var watchScript = link.NewScript("watch", link.Repeatable)

// Forecast is how far ahead [Watched.DueBy] reaches.
const Forecast = 12 * time.Second

// ReadyNote is what a ready list looked like, for the next [WatchAll] to compare it with.
type ReadyNote []string

// Watched is all that a queue's health is judged by.
type Watched struct {
	Stats

	Expired      int       // leases, which are among the Leased
	ExpiredSince time.Time // of the first
	FirstRetry   Score     // if any is due; 0 for an item that a stopping worker left unfinished

	RepeatsWhole bool
	NextRepeat   struct {
		Name, Schedule string
		Due            time.Time // zero if there is no repeat
	}

	// Seen is like Stats.Waiting, but by the caller's notes and not the record's.
	Seen Waiting
	Kept int // ready items that the caller's last note had too
	Note ReadyNote

	// DueBy counts the pending items that are due by now, and by each further second of
	// the [Forecast]. It may be empty if there are none.
	DueBy []int
}

// WatchAll reads one link's queues in one round trip, given the last note of each, which may
// be nil. It returns a result or an error for each.
func WatchAll(ctx context.Context, queues []*Queue, notes []ReadyNote) ([]Watched, []error) {
	argsOf := func(i int) []any { return appendStrings([]any{callerClock(), int(Forecast.Seconds())}, notes[i]) }
	return countAll(ctx, queues, watchScript, argsOf, watchedOf)
}

func watchedOf(reply link.Reply) Watched {
	leases, repeats, seen := reply.At(1), reply.At(3), reply.At(4)
	w := Watched{
		Stats: statsOf(reply.At(0)), Expired: leases.At(0).Int(), ExpiredSince: timeOfScore(leases.At(1)), RepeatsWhole: repeats.At(0).Bool(),
		Seen: waitingOf(seen.At(0), seen.At(1)), Kept: seen.At(2).Int(), Note: link.Map(seen.At(3), link.Reply.Text),
		DueBy: link.Map(reply.At(5), link.Reply.Int),
	}
	if score, ok := reply.At(2).Score(); ok {
		w.FirstRetry = Score(score)
	}
	w.NextRepeat.Name, w.NextRepeat.Due, w.NextRepeat.Schedule = repeats.At(1).Text(), timeOfScore(repeats.At(2)), repeats.At(3).Text()
	return w
}
