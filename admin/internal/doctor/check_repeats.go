package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/store"
)

// repeats reads no payload, and names only the repeat that is furthest behind.
func (c *checkup) repeats(ctx context.Context, q *store.Queue) error {
	whole, err := q.RepeatsAreWhole(ctx)
	if err != nil {
		return err
	}
	if !whole {
		c.add(SeverityError, TopicRepeat, "part of a repeat is lost, as after an eviction, so it never falls due",
			"Declare the queue's repeats again, in the program or with rdelay repeat set.")
	}
	due, err := q.DueRepeats(ctx, 0)
	if err != nil || len(due.Repeats) == 0 {
		return err
	}
	first := due.Repeats[0]
	behind := due.Now.Sub(first.Last.Time())
	if behind <= maxOverdue {
		return nil
	}
	advice := "Only a Go process that transfers adds the next occurrence. Run rdelay transfer for this queue."
	if s, err := schedule.Parse(first.Schedule); err != nil {
		advice = fmt.Sprintf("Its schedule cannot be followed here: %v. Declare it again with rdelay repeat set, or stop it.", err)
	} else if s.Interval == 0 {
		advice += " If a process does transfer, its log says whether it lacks the time zone."
	}
	c.add(SeverityError, TopicRepeat, fmt.Sprintf("the repeat %.100q is %v behind", first.Name, behind.Round(time.Second)), advice)
	return nil
}
