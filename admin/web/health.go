package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
)

const (
	// checkupKept is how long viewers share a checkup, which reads every order list.
	checkupKept    = time.Minute
	queuesPerCheck = 20
	maxListed      = 50 // findings of one kind
)

// checkups has the latest run of [admin.Check].
type checkups struct {
	mu     sync.Mutex
	job    job
	latest checkup
}

type checkup struct {
	Running, Stopped bool
	Done, Total      int // queues
	Ended            time.Time

	findings []admin.Finding
	err      error
}

// startCheckup starts one unless one is running, or has ended within maxAge.
func (in *Inspector) startCheckup(maxAge time.Duration) {
	c := &in.checkups
	c.mu.Lock()
	if c.latest.err != nil {
		maxAge = min(maxAge, refreshInterval)
	}
	start := !c.latest.Running && time.Since(c.latest.Ended) >= maxAge
	if start {
		c.latest = checkup{Running: true}
		c.job = in.background.start(func(ctx context.Context) {
			err := in.check(ctx)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.latest.Running, c.latest.Ended = false, time.Now()
			if c.latest.Stopped = errors.Is(err, context.Canceled); !c.latest.Stopped {
				c.latest.err = err
			}
		})
	}
	job := c.job
	c.mu.Unlock()
	if start {
		job.wait(quickTask)
	}
}

func (in *Inspector) check(ctx context.Context) error {
	names := in.options.Queues
	if names == nil {
		found, err := admin.Discover(ctx, in.client)
		if err != nil {
			return err
		}
		for _, queue := range found {
			names = append(names, queue.Name)
		}
	}
	// With no queue, the one step checks the servers.
	for done := 0; done == 0 || done < len(names); done += queuesPerCheck {
		in.checkups.record(done, len(names), nil)
		findings, err := admin.Check(ctx, in.client, names[done:min(done+queuesPerCheck, len(names))]...)
		if in.checkups.record(done, len(names), findings); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	in.checkups.record(len(names), len(names), nil)
	return nil
}

// record keeps a finding about a server once, though every step makes it.
func (c *checkups) record(done, total int, findings []admin.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest.Done, c.latest.Total = done, total
	earlier := c.latest.findings
	for _, f := range findings {
		if f.Queue != "" || !slices.ContainsFunc(earlier, func(old admin.Finding) bool { return old.Queue == "" && old.Topic == f.Topic && old.Server == f.Server }) {
			c.latest.findings = append(c.latest.findings, f)
		}
	}
}

// findingGroup is the findings that call for the same remedy.
type findingGroup struct {
	Severity admin.Severity
	Topic    admin.Topic
	Advice   string
	Findings []admin.Finding
	More     int
}

// Title is for the template.
func (g findingGroup) Title() string { return doctor.Title(g.Topic) }

// LinkTo leads to the tab that has a finding's items.
func (g findingGroup) LinkTo(queue string) link {
	if g.Topic == doctor.TopicRepeat {
		return queueLink(queue).With("state", repeatsTab)
	}
	return stateNamed(admin.State(g.Topic)).in(queueLink(queue))
}

// groupFindings returns the most severe first.
func groupFindings(findings []admin.Finding) (groups []findingGroup) {
	for _, f := range findings {
		i := slices.IndexFunc(groups, func(g findingGroup) bool {
			return g.Severity == f.Severity && g.Topic == f.Topic && g.Advice == f.Advice
		})
		if i < 0 {
			i, groups = len(groups), append(groups, findingGroup{Severity: f.Severity, Topic: f.Topic, Advice: f.Advice})
		}
		if g := &groups[i]; len(g.Findings) < maxListed {
			g.Findings = append(g.Findings, f)
		} else {
			g.More++
		}
	}
	order := []admin.Severity{admin.SeverityError, admin.SeverityWarning, admin.SeverityNote}
	slices.SortStableFunc(groups, func(a, b findingGroup) int { return slices.Index(order, a.Severity) - slices.Index(order, b.Severity) })
	return groups
}

type healthPage struct {
	clock
	checkup

	Groups   []findingGroup
	Problems int
	Failure  string
}

func (in *Inspector) showHealth(r *request) error {
	in.startCheckup(checkupKept)
	in.checkups.mu.Lock()
	latest := in.checkups.latest
	in.checkups.mu.Unlock()

	content := healthPage{clock: clock{time.Now(), r.zone}, checkup: latest, Groups: groupFindings(latest.findings)}
	if latest.err != nil {
		if explain(latest.err).down() {
			return latest.err
		}
		content.Failure = messageOf(latest.err)
	}
	for _, f := range latest.findings {
		if f.Severity != admin.SeverityNote {
			content.Problems++
		}
	}
	p := page{template: "health", Title: "Health", Content: content}
	if latest.Running {
		p.Screen, p.Busy, p.Refresh = "health-running", true, link{page: "health"}.String()
	}
	return in.render(r, p)
}

func (in *Inspector) restartCheckup(r *request) error {
	in.startCheckup(0)
	return r.redirect(link{page: "health"}.String())
}

func (in *Inspector) stopCheckup(r *request) error {
	in.checkups.mu.Lock()
	job, running := in.checkups.job, in.checkups.latest.Running
	in.checkups.mu.Unlock()
	if running {
		job.stop()
		job.wait(quickTask)
	}
	return r.redirect(link{page: "health"}.String())
}
