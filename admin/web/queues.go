package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const queuesPerPage = 100

// overview is every queue at about one instant.
type overview struct {
	queues   []queueRow // by name
	now      time.Time
	scanning bool  // there may be more
	scanErr  error // so there may be more
}

type queueRow struct {
	admin.QueueStats

	Troubles []trouble
}

// Counts is for the template.
func (q queueRow) Counts() []stateCount { return countsOf(q.Stats, queueLink(q.Name)) }

func (q queueRow) rank() int {
	if len(q.Troubles) == 0 {
		return 0
	}
	return q.Troubles[0].rank
}

func (in *Inspector) readOverview(ctx context.Context) (overview, error) {
	return in.overviews.get(ctx, struct{}{}, func(ctx context.Context) (overview, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(in.background.ctx, cancel)() // Close waits for the sampler

		names, complete, err := in.directory.names()
		if len(names) == 0 && err != nil {
			return overview{}, err
		}
		all := admin.StatsOf(ctx, in.client, names)
		if len(all) > 0 && !slices.ContainsFunc(all, func(q admin.QueueStats) bool { return q.Err == nil || !explain(q.Err).down() }) {
			return overview{}, all[0].Err
		}
		in.directory.update(all)
		o := overview{queues: make([]queueRow, len(all)), now: time.Now(), scanning: !complete && err == nil, scanErr: err}
		for i, queue := range all {
			if o.queues[i] = (queueRow{queue, troublesOf(queue.Stats, queue.Err)}); queue.Err == nil {
				in.depths.record(queue.Name, queue.Stats, time.Now())
				o.now = queue.Now
			}
		}
		return o, nil
	})
}

// queueOrders has each way to sort. Each puts first what a person most likely looks for.
var queueOrders = func() map[string]func(a, b queueRow) int {
	orders := map[string]func(a, b queueRow) int{
		"status": func(a, b queueRow) int { return cmp.Compare(b.rank(), a.rank()) },
		"name":   func(a, b queueRow) int { return cmp.Compare(a.Name, b.Name) },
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

	Link           link // without the page's number
	Filter         string
	Rows           []queueRow
	Totals         []stateCount
	All, Troubled  int
	Matched        int
	First, Last    int
	Previous, Next *link
	Scanning       bool
	ScanError      string
	OpensAny       bool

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
	o, err := in.readOverview(r.Context())
	if err != nil {
		return err
	}
	p := queuesPage{
		clock: clock{o.now, r.zone}, Filter: strings.TrimSpace(r.query.Get("filter")), All: len(o.queues), Scanning: o.scanning,
		OpensAny: in.options.Queues == nil, order: cmp.Or(order, "status"), reverse: reverse != "",
	}
	p.Link = link{}.With("filter", p.Filter, "sort", order, "reverse", reverse)
	if o.scanErr != nil {
		p.ScanError = messageOf(o.scanErr)
	}
	p.pick(o.queues)
	pageNumber = p.turnTo(pageNumber)
	return in.render(r, page{template: "queues", Title: "Queues", Content: p, Refresh: p.Link.With("page", strconv.Itoa(pageNumber)).String()})
}

// pick filters, adds up and sorts the queues.
func (p *queuesPage) pick(queues []queueRow) {
	for _, s := range states {
		p.Totals = append(p.Totals, stateCount{state: s, Link: p.Link.With("sort", string(s.Name), "reverse", "")})
	}
	filter := strings.ToLower(p.Filter)
	for _, queue := range queues {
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
		p.Previous = new(p.Link.With("page", strconv.Itoa(number-1)))
	}
	if p.Last < len(p.Rows) {
		p.Next = new(p.Link.With("page", strconv.Itoa(number+1)))
	}
	p.Rows = p.Rows[start:p.Last]
	return number
}
