package testclock

import (
	"context"
	"testing"
	"time"
)

func TestNoCallIsHeldWhileTheClockMoves(t *testing.T) {
	start := time.Unix(1000, 0)
	clock, stop := Register(t.Name(), start)
	defer stop()
	canHold := func() bool {
		free := clock.still.TryRLock()
		if free {
			clock.still.RUnlock()
		}
		return free
	}
	var before, during, after bool
	clock.Follow(Follower{
		BeforeJump: func(context.Context, time.Time) error { before = canHold(); return nil },
		AfterJump:  func(context.Context) error { after = canHold(); return nil },
	})

	release, jumped := clock.Hold(), make(chan error)
	go func() { jumped <- clock.Jump(t.Context(), time.Hour, func(time.Time) { during = canHold() }) }()
	for canHold() { // until the jump waits for its turn
		time.Sleep(time.Millisecond)
	}
	if now := clock.Now(); !now.Equal(start) {
		t.Errorf("a held clock moved to %v", now)
	}
	release()
	if err := <-jumped; err != nil {
		t.Fatal(err)
	}
	if before || during || !after {
		t.Errorf("could hold the clock before the move: %t, during it: %t, after it: %t; want only after", before, during, after)
	}
}
