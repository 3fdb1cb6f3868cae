package web

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
)

const queuesPerPage = 100

type queueRow struct {
	*admin.QueueHealth

	Troubles verdict
}

// Counts is for the template.
func (q queueRow) Counts() []stateCount { return countsOf(q.Stats, queueLink(q.Name)) }

// Link leads to the tab that has the worst trouble.
func (q queueRow) Link() link {
	if len(q.Troubles) == 0 {
		return queueLink(q.Name)
	}
	return q.Troubles[0].Link()
}

// Failure is for the template.
func (q queueRow) Failure() string { return messageOf(q.Err) }

func byTrouble(a, b queueRow) int {
	if len(a.Troubles) == 0 || len(b.Troubles) == 0 {
		return len(b.Troubles) - len(a.Troubles)
	}
	return byUrgency(a.Troubles[0], b.Troubles[0])
}

// queueOrders has each way to sort. Each puts first what a person most likely looks for.
var queueOrders = func() map[string]func(a, b queueRow) int {
	orders := map[string]func(a, b queueRow) int{
		"status": byTrouble,
		"rate": func(a, b queueRow) int {
			return cmp.Compare(b.Rates.Offered+b.Rates.Taken, a.Rates.Offered+a.Rates.Taken)
		},
		"name": func(a, b queueRow) int { return cmp.Compare(a.Name, b.Name) },
		"due": func(a, b queueRow) int {
			return cmp.Or(cmp.Compare(min(b.Pending, 1), min(a.Pending, 1)), a.NextDue.Compare(b.NextDue))
		},
	}
	for _, s := range states {
		orders[string(s.Name)] = func(a, b queueRow) int { return cmp.Compare(s.count(b.Stats), s.count(a.Stats)) }
	}
	return orders
}()

type queuesPage struct {
	clock

	Link              link // without the page's number
	Filter            string
	Rows              []queueRow
	Totals            []stateCount
	All, Troubled     int
	Matched           int
	First, Last       int
	Pager             pager
	Scanning          bool
	Servers           []admin.ServerHealth
	OfServers         verdict // the problems that are no queue's
	Urgent            verdict // those of them that are shown in full
	Checked, Checking bool    // a checkup has ended; the first is under way
	OpensAny          bool

	order   string
	reverse bool
}

// column is a heading that sorts.
type column struct {
	Name, Label string
	Link        link
	Sort        string // as aria-sort has it
}

// Column is for the template.
func (p queuesPage) Column(name admin.State, label string) column {
	c := column{Name: string(name), Label: label, Link: p.Link.With("sort", string(name), "reverse", "")}
	if p.order != c.Name {
		return c
	}
	if c.Sort = "descending"; (c.Name == "name" || c.Name == "due") != p.reverse {
		c.Sort = "ascending"
	}
	if !p.reverse {
		c.Link = c.Link.With("reverse", "yes")
	}
	return c
}

func (in *Inspector) showQueues(r *request) error {
	order, orderErr := r.choice("sort", slices.Sorted(maps.Keys(queueOrders)))
	reverse, reverseErr := r.choice("reverse", []string{"yes"})
	pageNumber, numberErr := r.number("page")
	if err := cmp.Or(orderErr, reverseErr, numberErr); err != nil {
		return err
	}
	out := page{template: "queues", Title: "Queues"}
	o, err := in.overviewFor(r, &out)
	if err != nil {
		return err
	}
	if out.Outage == "" && in.worthChecking(o) {
		in.startCheckup(false)
	}
	latest, problems := in.checkups.snapshot(), in.verdictOf(o).problems().byQueue()
	p := queuesPage{
		clock: o.clockIn(r.zone), Filter: strings.TrimSpace(r.query.Get("filter")), All: len(o.Queues), Scanning: o.scanning,
		Servers: o.Servers, OfServers: problems[""], Checked: !latest.Ended.IsZero(), Checking: latest.Running,
		OpensAny: in.options.Queues == nil, order: cmp.Or(order, "status"), reverse: reverse != "",
	}
	p.Link = link{}.With("filter", p.Filter, "sort", order, "reverse", reverse)
	p.Urgent = slices.DeleteFunc(slices.Clone(p.OfServers), func(f finding) bool { return f.Severity != admin.SeverityError && f.Topic != doctor.TopicUnreachable })
	p.pick(o.Queues, problems)
	pageNumber = p.turnTo(pageNumber)
	out.Content, out.Refresh = p, p.Link.With("page", strconv.Itoa(pageNumber)).String()
	return in.render(r, out)
}

// pick filters, adds up and sorts the queues.
func (p *queuesPage) pick(queues []admin.QueueHealth, problems map[string]verdict) {
	for _, s := range states {
		p.Totals = append(p.Totals, stateCount{state: s, Link: p.Link.With("sort", string(s.Name), "reverse", "")})
	}
	filter := strings.ToLower(p.Filter)
	for i := range queues {
		queue := queueRow{&queues[i], problems[queues[i].Name]}
		if filter != "" && !strings.Contains(strings.ToLower(visible(queue.Name)), filter) {
			continue
		}
		p.Rows = append(p.Rows, queue)
		p.Troubled += min(len(queue.Troubles), 1)
		for i, s := range states {
			p.Totals[i].Count += s.count(queue.Stats)
		}
	}
	p.Matched = len(p.Rows)
	slices.SortStableFunc(p.Rows, queueOrders[p.order])
	if p.reverse {
		slices.Reverse(p.Rows)
	}
}

// turnTo keeps the rows of the nearest page that exists, and returns its number.
func (p *queuesPage) turnTo(number int) int {
	number = max(min(number, (len(p.Rows)+queuesPerPage-1)/queuesPerPage), 1)
	start := (number - 1) * queuesPerPage
	p.First, p.Last = start+1, min(start+queuesPerPage, len(p.Rows))
	if number > 1 {
		p.Pager.Previous = new(p.Link.With("page", strconv.Itoa(number-1)))
	}
	if p.Last < len(p.Rows) {
		p.Pager.Next = new(p.Link.With("page", strconv.Itoa(number+1)))
	}
	p.Rows = p.Rows[start:p.Last]
	return number
}
