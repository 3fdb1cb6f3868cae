package transfer

import "time"

// alarm calls a function at a set time, more exactly than a timer does by itself.
type alarm struct {
	at    time.Time
	timer *time.Timer
	nudge nudge
}

func newAlarm(ring func()) *alarm {
	a := &alarm{timer: time.AfterFunc(time.Hour, ring), nudge: newNudge()}
	a.timer.Stop()
	return a
}

func (a *alarm) set(at time.Time) {
	if at.Equal(a.at) && time.Now().Before(a.at) {
		return
	}
	a.at = at
	wait := time.Until(at)
	a.timer.Reset(wait)
	a.nudge.after(wait)
}

func (a *alarm) close() {
	a.timer.Stop()
	a.nudge.close()
}
