package web

import (
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
)

const maxListed = 50 // findings of one kind

// findingGroup is the findings that call for the same remedy.
type findingGroup struct {
	finding // the first

	Findings []finding
	More     int
}

// Title is for the template.
func (g findingGroup) Title() string { return doctor.Title(g.Topic) }

func (v verdict) grouped() (groups []findingGroup) {
	for _, f := range v {
		i := slices.IndexFunc(groups, func(g findingGroup) bool {
			return g.Severity == f.Severity && g.Topic == f.Topic && g.Advice == f.Advice
		})
		if i < 0 {
			i, groups = len(groups), append(groups, findingGroup{finding: f})
		}
		if g := &groups[i]; len(g.Findings) < maxListed {
			g.Findings = append(g.Findings, f)
		} else {
			g.More++
		}
	}
	return groups
}

type healthPage struct {
	clock
	checkup

	Servers  []admin.ServerHealth
	Groups   []findingGroup
	Problems int
	Failure  string
	Outage   bool
}

func (in *Inspector) showHealth(r *request) error {
	p := page{template: "health", Title: "Health", Refresh: link{page: "health"}.String()}
	o, err := in.overviewFor(r, &p)
	if err != nil {
		return err
	}
	if p.Outage == "" {
		if started := in.startCheckup(false); started != nil {
			started.wait(quickTask)
		}
	}
	latest, v := in.checkups.snapshot(), in.verdictOf(o)
	content := healthPage{
		clock: clock{time.Now(), r.zone}, checkup: latest, Servers: o.Servers, Groups: v.grouped(), Problems: len(v.problems()), Outage: p.Outage != "",
	}
	if latest.err != nil {
		content.Failure = messageOf(latest.err)
	}
	if p.Content = content; latest.Running {
		p.Screen, p.Busy = "health-running", true
	}
	return in.render(r, p)
}
