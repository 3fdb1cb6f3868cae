package runner

import "github.com/rdelay/rdelay/internal/session"

// HoldRates claims the names of rate limits for queues that are yet to be found, so
// that a second rate under one of them is refused when it is given.
func (r *Runner) HoldRates(s *session.Session, rates []Rate) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkRates(s, rates); err != nil {
		return err
	}
	for _, rate := range rates {
		r.useLimiter(s, rate)
	}
	return nil
}
