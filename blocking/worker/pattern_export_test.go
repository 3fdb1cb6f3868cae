package worker

import "time"

// WithIdleTime shortens the time after which a pattern lets go of an empty queue.
func WithIdleTime(d time.Duration) Option {
	return option{"WithIdleTime", inPattern, func(c *config) error {
		c.pattern.idleTime = d
		return nil
	}}
}
