package web

import (
	"cmp"
	"context"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
)

// slowRefresh is how often the page of a large payload reads it again.
const slowRefresh = 30 * time.Second

type itemPage struct {
	clock

	Name    string // the queue's
	Ref     string
	Link    link
	Found   bool
	WasDue  time.Time // of a pending item that has gone, if that has passed
	State   state
	Tab     link
	Back    link // to the list from which the viewer came
	Select  link
	Item    admin.Item
	Payload preview
	Dump    string
	Dumped  int
	Actions []frontend.Action
}

// Searched reports whether the viewer came from a search, and not from a whole list.
func (p itemPage) Searched() bool {
	return slices.ContainsFunc(searchFields, func(f frontend.Field) bool { return p.Back.Get(f.Name) != "" })
}

// sighting is an item, if it was found, and Redis's clock at that time.
type sighting struct {
	item  admin.Item
	found bool
	now   time.Time
}

// wasDue returns the due time in a pending item's ID, if that has passed.
func (s sighting) wasDue(id string) time.Time {
	if parsed, err := delayed.ParseID(id); err == nil && parsed.Due().Before(s.now.Add(time.Second)) {
		return parsed.Due()
	}
	return time.Time{}
}

// lookUp finds the item that an address names. A pending item loses its ID when it falls
// due or is rescheduled, so an open page also gives "or-ready" and "or-key" to follow it.
func lookUp(ctx context.Context, queue *admin.Queue, query url.Values) (s sighting, err error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	id, key := query.Get("id"), query.Get("key")
	if (id == "") == (key == "") {
		return s, badRequest("The address needs either an item's id or its key.")
	}
	if id != "" {
		if s.item, s.found, err = queue.Lookup(ctx, id); err != nil {
			return s, err
		}
	}
	stats, err := queue.Stats(ctx)
	s.now = stats.Now
	ref := query.Get("or-ready")
	if err == nil && !s.found && ref != "" && !s.wasDue(id).IsZero() {
		s.item, s.found, err = queue.Lookup(ctx, ref)
	}
	if key = cmp.Or(key, query.Get("or-key")); err == nil && !s.found && key != "" {
		s.item, s.found, err = queue.LookupKey(ctx, key)
		if id != "" && (admin.Item{ID: id, Payload: s.item.Payload}).ReadyRef() != ref {
			s.item, s.found = admin.Item{}, false // the key has passed to another payload
		}
	}
	return s, err
}

func (in *Inspector) showItem(r *request, queue *admin.Queue) error {
	var s sighting
	var err error
	if r.query.Has("live") { // open tabs share a reading
		s, err = in.items.get(r.Context(), r.URL.RawQuery, func(ctx context.Context) (sighting, error) { return lookUp(ctx, queue, r.query) })
	} else {
		s, err = lookUp(r.Context(), queue, r.query)
	}
	if err != nil {
		return err
	}
	item, name := s.item, queue.Name()
	p := itemPage{clock: clock{s.now, r.zone}, Name: name, Found: s.found, State: stateNamed(item.State), Item: item}
	p.Tab = p.State.in(queueLink(name))
	p.Back = r.cameFrom(queue, p.Tab)
	from := p.Back.query.Encode()
	if !s.found {
		p.Ref, p.WasDue = frontend.Shorten(r.query.Get("id")+r.query.Get("key"), 200), s.wasDue(r.query.Get("id"))
		out := page{template: "item", status: http.StatusNotFound, Title: "The item has gone", Content: p}
		if r.query.Has("key") { // another item may get the key
			out.Refresh = link{"item", r.query}.With("from", from, "live", "yes").String()
		}
		return in.render(r, out)
	}
	p.Ref = item.Ref()
	p.Link, p.Select = itemLink(name, p.Ref), p.Tab.To("select").With("scope", "ticked", "from", from)
	p.Item.Error, p.Item.Position = frontend.Shorten(item.Error, maxShown), item.Position+1
	p.Payload, p.Dumped = in.detailOf(item.Payload), min(len(item.Payload), maxDumped)
	p.Dump = hex.Dump(item.Payload[:p.Dumped])
	p.Actions = in.actionsOn(item.State)

	refresh := p.Link.With("from", from, "live", "yes")
	if item.State == admin.StatePending {
		refresh = refresh.With("or-ready", item.ReadyRef(), "or-key", item.Key)
	}
	out := page{template: "item", Title: "An item of " + name, Content: p, Refresh: refresh.String()}
	if len(item.Payload) > maxLiveBytes || p.Payload.Cut { // a few compressed bytes may take long to decode
		out.every = slowRefresh
	}
	return in.render(r, out)
}

func (in *Inspector) downloadPayload(r *request, queue *admin.Queue) error {
	s, err := lookUp(r.Context(), queue, r.query)
	if err != nil {
		return err
	}
	if !s.found {
		return refuse(http.StatusNotFound, "The item has gone", "It has fallen due, or was taken, cancelled or rescheduled.")
	}
	r.attach(s.item.Ref(), ".bin")
	_, _ = r.w.Write(s.item.Payload) // it fails only if the viewer has left
	return nil
}
