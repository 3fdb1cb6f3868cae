//go:build !linux

package transfer

import "time"

// nudge makes timers exact on Linux, and does nothing elsewhere.
type nudge struct{}

func newNudge() nudge             { return nudge{} }
func (nudge) after(time.Duration) {}
func (nudge) close()              {}
