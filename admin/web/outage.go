package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// overviewFor puts an outage into the page's banner, and then returns the last overview from
// before it. Its error is for an outage with none to show.
func (in *Inspector) overviewFor(r *request, p *page) (*overview, error) {
	o, err := in.readOverview(r.Context())
	if err == nil {
		return o, nil
	}
	if o = in.lastOverview.Load(); o == nil {
		return nil, err
	}
	p.showOutage(explain(err), o, r.zone)
	return o, nil
}

// showOutage gives a page that shows an old overview its banner.
func (p *page) showOutage(e *pageError, shown *overview, zone *time.Location) {
	p.status = e.status
	p.Outage = fmt.Sprintf("%s: %s. What you see is from %s, and comes back by itself.", e.Title, strings.TrimSuffix(e.Message, "."), shown.read.In(zone).Format(time.TimeOnly))
}

// lastCountsPage stands in for a queue's page during an outage.
type lastCountsPage struct {
	clock
	queueRow

	Read time.Time
}

// showQueueOrLastCounts leaves the error to a script's request, since an open page has more to keep.
func (in *Inspector) showQueueOrLastCounts(r *request) error {
	err := in.showQueue(r)
	o := in.lastOverview.Load()
	if err == nil || o == nil || explain(err).status < http.StatusInternalServerError || r.Header.Get(refreshHeader) != "" {
		return err
	}
	name := r.name("queue")
	i := slices.IndexFunc(o.Queues, func(q admin.QueueHealth) bool { return q.Name == name && q.Err == nil })
	if i < 0 {
		return err
	}
	row := queueRow{&o.Queues[i], in.verdictOf(o).problems().byQueue()[name]}
	p := page{template: "last-counts", Title: name, Content: lastCountsPage{o.clockIn(r.zone), row, o.now}, Refresh: link{"queue", r.query}.String()}
	p.showOutage(explain(err), o, r.zone)
	return in.render(r, p)
}
