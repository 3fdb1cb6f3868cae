package runner

import (
	"context"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func queueOn(client *rdelay.Client, name string) Queue {
	return Queue{
		Core:    te.Must(handle.Attach(client, name)),
		Handler: func(context.Context, []*Item) error { return nil },
		Policy: Policy{
			Concurrency: 1000, Weight: 1, Lease: time.Minute, MaxAttempts: 3,
			Backoff: backoff.Policy{First: time.Minute, Limit: time.Minute},
		},
	}
}

// planner is a runner whose routes do not run, so a test takes each step for them.
type planner struct {
	*Runner

	env *te.Env
}

// newPlanner holds the runner's lock until the test ends.
func newPlanner(t *testing.T, slots int) planner {
	p := planner{New(slots), te.New(t)}
	p.mu.Lock()
	t.Cleanup(p.mu.Unlock)
	return p
}

// lane adds a started lane that knows of a backlog.
func (p planner) lane(name string, backlog int, change func(*Queue)) *Lane {
	q := queueOn(p.env.Client, name)
	if change != nil {
		change(&q)
	}
	p.ctx = nil // Add then starts nothing
	p.mu.Unlock()
	l := te.Must(p.Add(q))
	p.mu.Lock()
	p.ctx, l.started, l.backlog = p.env.Ctx, true, backlog
	l.refresh()
	return l
}

// serve plans some rounds whose items all finish, and returns the slots that each lane got.
func (p planner) serve(rounds int) map[string]int {
	served := map[string]int{}
	for range rounds {
		p.plan()
		for _, l := range p.lanes {
			if l.grant > 0 {
				served[l.Core.Name] += l.grant
				l.reserve(-l.grant)
				l.grant = 0
				l.refresh()
			}
		}
	}
	return served
}

// run runs a runner until the test ends.
func run(t *testing.T, e *te.Env, r *Runner) {
	ctx, cancel := context.WithCancel(e.Ctx)
	ended := make(chan error)
	go func() { ended <- r.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		te.OK(t, <-ended)
	})
}

// awaitEnd waits until a lane has stopped and drained.
func awaitEnd(e *te.Env, l *Lane) {
	e.Await("the lane has ended", func() bool {
		l.runner.mu.Lock()
		defer l.runner.mu.Unlock()
		_, listed := l.route.lanes[l]
		return !listed
	})
}
