package web

import (
	"context"
	"net/http"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

type itemPage struct {
	clock

	Name    string // the queue's
	Ref     string
	Link    link
	Found   bool
	State   state
	Tab     link
	Item    admin.Item
	Payload preview
	Dump    string
	Dumped  int
	Actions []action
}

func (in *Inspector) lookUp(r *request) (queue *admin.Queue, item admin.Item, found bool, err error) {
	if queue, err = in.open(r); err != nil {
		return nil, item, false, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	switch id, key := r.query.Get("id"), r.query.Get("key"); {
	case (id == "") == (key == ""):
		err = badRequest("The address needs either an item's id or its key.")
	case id != "":
		item, found, err = queue.Lookup(ctx, id)
	default:
		item, found, err = queue.LookupKey(ctx, key)
	}
	return queue, item, found, err
}

func (in *Inspector) showItem(r *request) error {
	queue, item, found, err := in.lookUp(r)
	if err != nil {
		return err
	}
	p := itemPage{Name: queue.Name(), Ref: frontend.Shorten(r.query.Get("id")+r.query.Get("key"), 200), Found: found}
	if !found {
		return in.render(r, page{template: "item", status: http.StatusNotFound, Title: "The item has gone", Content: p})
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	stats, err := queue.Stats(ctx)
	if err != nil {
		return err
	}
	p.clock, p.Item, p.Ref = clock{stats.Now, r.zone}, item, item.Ref()
	p.State = stateNamed(item.State)
	p.Link, p.Tab = itemLink(p.Name, p.Ref), p.State.in(queueLink(p.Name))
	p.Item.Error, p.Item.Position = frontend.Shorten(item.Error, maxShown), item.Position+1
	p.Payload, p.Dump, p.Dumped = in.detailOf(item.Payload), hexDump(item.Payload), min(len(item.Payload), maxDumped)
	p.Actions = in.actionsOn(item.State)
	return in.render(r, page{template: "item", Title: "An item of " + p.Name, Content: p})
}

func (in *Inspector) downloadPayload(r *request) error {
	_, item, found, err := in.lookUp(r)
	if err != nil {
		return err
	}
	if !found {
		return refuse(http.StatusNotFound, "The item has gone", "It was delivered, cancelled or rescheduled.")
	}
	r.attach(item.Ref(), ".bin")
	_, _ = r.w.Write(item.Payload) // it fails only if the viewer has left
	return nil
}
