package worker

import (
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/runner"
)

// Option configures a worker in [Run], a whole group in [NewGroup], or some of its
// queues in [Handle], [HandleBatch] and [HandlePattern]. What NewGroup is given is the default for
// every queue. An option that makes no sense where it is given is [rdelay.ErrInvalid].
type Option interface{ apply(*config, place) error }

// place is a set of the functions that take options.
type place uint8

const (
	inRun place = 1 << iota
	inGroup
	inHandle
	inPattern

	anywhere = inRun | inGroup | inHandle | inPattern
)

func (p place) String() string {
	var names []string
	for i, name := range []string{"Run", "NewGroup", "Handle", "HandlePattern"} {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

type option struct {
	name   string
	places place
	set    func(*config) error
}

func (o option) apply(c *config, given place) error {
	if o.places&given == 0 {
		return fault.Invalid("%s belongs in %v, not in %v", o.name, o.places, given)
	}
	return o.set(c)
}

type config struct {
	runner.Policy

	middleware []Middleware
	pattern    patternConfig
}

func defaults() config {
	return config{pattern: defaultPatternConfig, Policy: runner.Policy{
		Concurrency: 1,
		BatchSize:   1,
		Weight:      1,
		Lease:       30 * time.Second,
		MaxAttempts: 50,
		Backoff:     backoff.Policy{First: time.Second, Limit: time.Hour},
		Grace:       10 * time.Second,
	}}
}

// with returns a copy of c that has the options applied.
func (c config) with(given place, options []Option) (config, error) {
	c.Rates, c.middleware = slices.Clip(c.Rates), slices.Clip(c.middleware)
	for _, option := range options {
		if option == nil {
			return c, fault.Invalid("an option is nil")
		}
		if err := option.apply(&c, given); err != nil {
			return c, err
		}
	}
	return c, nil
}
