package admin

import (
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// When says when items are to fall due. The zero When is now.
type When struct {
	base   whenBase
	at     time.Time
	shift  time.Duration
	spread time.Duration
}

type whenBase int

const (
	fromNow whenBase = iota
	fromTime
	fromDue
)

// At is a fixed time.
func At(due time.Time) When { return When{base: fromTime, at: due} }

// In is a delay that counts from Redis's clock, as it reads when the action starts.
func In(delay time.Duration) When { return When{base: fromNow, shift: delay} }

// By is that much later than each item is due, or earlier if it is negative. For an item
// with no due time, such as a ready one, it counts from now.
func By(shift time.Duration) When { return When{base: fromDue, shift: shift} }

// Spread adds to each item's time an offset that rises evenly from 0, for the first of
// a selection, towards the period for the last.
func (w When) Spread(period time.Duration) When {
	w.spread = period
	return w
}

func (w When) validate() error {
	switch {
	case w.base == fromNow && w.shift < 0:
		return fault.Invalid("the delay %v is negative", w.shift)
	case w.base == fromTime && w.at.IsZero():
		return store.ErrZeroTime
	case w.spread < 0:
		return fault.Invalid("the period %v is negative", w.spread)
	}
	_, err := store.ScoreAt(w.at.Add(w.spread))
	return err
}

// due returns the new time of an item that is now due at old, and has the given share
// of its selection before it.
func (w When) due(now, old time.Time, share float64) store.Score {
	base := [...]time.Time{fromNow: now, fromTime: w.at, fromDue: old}[w.base]
	due, err := store.ScoreAt(base.Add(w.shift).Add(time.Duration(share * float64(w.spread))))
	if err != nil {
		return store.MaxDue // an item that was as good as never due stays so
	}
	return due
}
