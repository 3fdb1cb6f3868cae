package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const (
	// A checkup reads every item, so viewers share one for checkupKept, or for checkupRest
	// times what it took if that is longer.
	checkupKept    = time.Minute
	checkupRest    = 20
	queuesPerCheck = 20

	// Up to this size a checkup is so cheap that the first page starts one too.
	smallQueues = 100
	smallItems  = 100_000
)

// checkups has the latest run of [admin.Watcher.Examine].
type checkups struct {
	mu     sync.Mutex
	job    *job // under way
	latest checkup
	next   time.Time
}

type checkup struct {
	Running, Stopped bool
	Done, Total      int // queues
	Ended            time.Time

	findings []admin.Finding
	err      error
}

func (c *checkups) snapshot() checkup {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// worthChecking reports whether the first page should keep the checkup up to date.
func (in *Inspector) worthChecking(o *overview) bool {
	items := 0
	for _, queue := range o.Queues {
		items += queue.Items()
	}
	mayBeMended := slices.ContainsFunc(in.checkups.snapshot().findings, func(f admin.Finding) bool { return f.Severity != admin.SeverityNote })
	return mayBeMended || len(o.Queues) <= smallQueues && items <= smallItems && !o.scanning
}

// startCheckup starts one if that is asked for or due, and returns it. One that is merely due
// shows no progress, and the earlier findings stand until it ends.
func (in *Inspector) startCheckup(asked bool) (started *job) {
	c := &in.checkups
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.job == nil && (asked || time.Now().After(c.next)) {
		started = new(in.background.start(in.runCheckup))
		c.job = started
	}
	if asked || c.latest.Ended.IsZero() && started != nil {
		c.latest = checkup{Running: true}
	}
	return started
}

func (in *Inspector) runCheckup(ctx context.Context) {
	c, started := &in.checkups, time.Now()
	result, err := in.check(ctx)
	result.Running, result.Ended = false, time.Now()
	rest := max(checkupKept, checkupRest*time.Since(started))
	if result.Stopped = errors.Is(err, context.Canceled); err != nil && !result.Stopped {
		result.err, rest = err, sampleInterval
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if result.err != nil && result.findings == nil { // an outage mends nothing
		result.findings = c.latest.findings
	}
	c.job, c.latest, c.next = nil, result, result.Ended.Add(rest)
}

func (in *Inspector) check(ctx context.Context) (checkup, error) {
	result := checkup{Running: true}
	health, err := in.watcher.Read(ctx, in.directory.scanNow(ctx)...)
	if err != nil {
		return result, cmp.Or(ctx.Err(), errors.Unwrap(err))
	}
	result.Total = len(health.Queues)
	parts := []admin.Health{{Servers: health.Servers}}
	for queues := range slices.Chunk(health.Queues, queuesPerCheck) {
		parts = append(parts, admin.Health{Queues: queues})
	}
	for _, part := range parts {
		in.checkups.showProgress(result)
		findings, err := in.watcher.Examine(ctx, part)
		for _, f := range findings {
			if f.Queue != "" || !slices.Contains(result.findings, f) { // each part finds what the user is denied
				result.findings = append(result.findings, f)
			}
		}
		if err != nil {
			return result, cmp.Or(ctx.Err(), err)
		}
		result.Done += len(part.Queues)
	}
	return result, nil
}

func (c *checkups) showProgress(so checkup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest.Running {
		c.latest = so
	}
}

func (in *Inspector) restartCheckup(r *request) error {
	in.overviews.clear()
	if started := in.startCheckup(true); started != nil {
		started.wait(quickTask)
	}
	return r.redirect(link{page: "health"}.String())
}

func (in *Inspector) stopCheckup(r *request) error {
	in.checkups.mu.Lock()
	running := in.checkups.job
	in.checkups.mu.Unlock()
	if running != nil {
		running.stop()
		running.wait(quickTask)
	}
	return r.redirect(link{page: "health"}.String())
}
