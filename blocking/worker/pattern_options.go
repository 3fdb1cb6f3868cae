package worker

import (
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/transfer"
)

// patternConfig holds the options that only a pattern takes.
type patternConfig struct {
	filter     func(name string) bool // nil takes every name
	keyFunc    any                    // a func(T) string, since Option has no type parameter
	transfer   transfer.Options
	idleTime   time.Duration
	plainLists bool
}

var defaultPatternConfig = patternConfig{
	transfer: transfer.Options{PollInterval: transfer.DefaultPollInterval},
	idleTime: finder.DefaultIdleTime,
}

// WithFilter makes [HandlePattern] take only the matching names for which accept
// returns true.
//
// It is asked again every few seconds, also for a queue that is being served, so a new
// answer takes effect. It must be quick, and safe for concurrent use.
func WithFilter(accept func(name string) bool) Option {
	return option{"WithFilter", inPattern, func(c *config) error {
		if accept == nil {
			return fault.Invalid("WithFilter was given nil")
		}
		c.pattern.filter = accept
		return nil
	}}
}

// WithPlainLists makes [HandlePattern] consume every Redis list whose name matches, as
// for queues that producers only push to. Give those a prefix that no other list has.
func WithPlainLists() Option {
	return option{"WithPlainLists", inPattern, func(c *config) error {
		c.pattern.plainLists = true
		return nil
	}}
}

// WithKeyFunc is delayed.WithKeyFunc for the queues that [HandlePattern] finds: it
// fills [Message.Key], and keeps an item's key through retries and snoozes. Give it
// the function that the producers have.
func WithKeyFunc[T any](key func(T) string) Option {
	return option{"worker.WithKeyFunc (Open takes delayed.WithKeyFunc)", inPattern, func(c *config) error {
		if key == nil {
			return fault.Invalid("WithKeyFunc was given nil")
		}
		c.pattern.keyFunc = key
		return nil
	}}
}

// WithPollInterval is delayed.WithPollInterval for the queues that [HandlePattern]
// finds: the most that a lost message can delay an item. The default is one second,
// and the least is 10 ms.
func WithPollInterval(interval time.Duration) Option {
	return option{"worker.WithPollInterval (Open takes delayed.WithPollInterval)", inPattern, func(c *config) error {
		c.pattern.transfer.PollInterval = interval
		return atLeast("WithPollInterval", interval, transfer.MinPollInterval)
	}}
}

// WithoutSorting is delayed.WithoutSorting for the queues that [HandlePattern] finds:
// it keeps their order lists in offer order, however long they grow.
func WithoutSorting() Option {
	return option{"worker.WithoutSorting (Open takes delayed.WithoutSorting)", inPattern, func(c *config) error {
		c.pattern.transfer.KeepOrder = true
		return nil
	}}
}
