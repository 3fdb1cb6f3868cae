package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// quickTask is how long a request waits for a task before it shows progress instead.
const quickTask = 400 * time.Millisecond

func (in *Inspector) actionsOn(state admin.State) (possible []frontend.Action) {
	for _, a := range frontend.Actions {
		if in.options.AllowChanges && slices.Contains(a.States, state) {
			possible = append(possible, a)
		}
	}
	return possible
}

// selectItems starts a task, which finds the items and then awaits confirmation.
func (in *Inspector) selectItems(r *request, queue *admin.Queue) error {
	s, err := in.searchOf(r, queue)
	if err != nil {
		return err
	}
	possible := in.actionsOn(s.State.Name)
	index := slices.IndexFunc(possible, func(a frontend.Action) bool { return a.Name == r.PostForm.Get("action") })
	if index < 0 {
		return badRequest("%.40q is not an action on a %s.", r.PostForm.Get("action"), s.State.Noun)
	}
	if possible[index].Delivers {
		if _, err := in.openNamed(r); err != nil {
			return err
		}
	}
	t := newTask(queue, taskStatus{
		Action: possible[index], State: s.State, Conditions: s.Conditions, Search: s.Link, Back: r.cameFrom(queue, s.Link),
	})
	t.selector = s.selector
	// Nothing ticked must never come to mean everything.
	switch scope, ids := r.query.Get("scope"), r.PostForm["id"]; {
	case scope == "ticked" && len(ids) > 0:
		t.name(ids)
		t.readyRefs = map[string]string{}
		for _, id := range ids {
			if ref := r.PostForm.Get("ready:" + id); ref != "" {
				t.readyRefs[id] = ref
			}
		}
	case scope != "all":
		return badRequest("No item was ticked. Nothing was changed.")
	}
	if err := t.selector.Validate(); err != nil {
		return err
	}
	return in.begin(r, t)
}

// followUp does to the items that fell due first what a task was to do to them.
func (in *Inspector) followUp(r *request, first *task) error {
	status := first.snapshot()
	if len(status.FellDue) == 0 {
		return badRequest("That action missed no item. Nothing was changed.")
	}
	t := newTask(first.queue, taskStatus{Action: status.Action, State: stateNamed(admin.StateReady), Back: status.Back})
	t.name(status.FellDue)
	return in.begin(r, t)
}

func (in *Inspector) begin(r *request, t *task) error {
	if err := in.tasks.add(t); err != nil {
		return err
	}
	in.startSelecting(t).wait(quickTask)
	return r.redirect(t.snapshot().Link().String())
}

func (in *Inspector) taskOf(r *request) (*task, error) {
	if t := in.tasks.find(r.query.Get("task")); t != nil {
		return t, nil
	}
	return nil, refuse(http.StatusNotFound, "No such action",
		"An action is kept for %s, by the process that started it. If you had not confirmed it, nothing was changed: start it again from the queue's page.", duration(taskKept))
}

type actionPage struct {
	clock
	taskStatus

	When    whenForm
	Review  *admin.Forecast // of a shift that awaits a second look
	Invalid string
}

// period is from one time to another, as a page shows it.
type period struct {
	First, Last moment
	Instant     bool
}

func (p actionPage) Period(first, last time.Time) period {
	return period{p.At(first), p.At(last), first.Unix() == last.Unix()}
}

// Reviewed is what the form sends back to show that the viewer has seen these new times. It
// changes with the fields, and when waiting has made an item's new time a past one.
func (p actionPage) Reviewed() string { return fmt.Sprint(p.When, " ", p.Review.AtOnce > 0) }

func (in *Inspector) showTask(r *request, t *task) error {
	return in.renderTask(r, newActionPage(r, t, whenForm{Mode: "in", Zone: r.zone.String()}))
}

func newActionPage(r *request, t *task, when whenForm) actionPage {
	status := t.snapshot()
	when.Shifts, when.Spreads = true, status.Matched > 1
	return actionPage{clock: clock{time.Now().Add(status.skew), r.zone}, taskStatus: status, When: when}
}

func (in *Inspector) renderTask(r *request, content actionPage) error {
	p := page{template: "action", Title: content.Action.On(""), Content: &content, Screen: "action-" + string(content.Phase)}
	if p.Busy = content.Phase.busy(); p.Busy {
		p.Refresh = content.Link().String()
	}
	if content.Invalid != "" {
		p.status = http.StatusBadRequest
	}
	return in.render(r, p)
}

func (in *Inspector) confirmTask(r *request, t *task) error {
	selection := t.awaiting()
	p := newActionPage(r, t, whenFormOf(r))
	if selection == nil { // another tab or an earlier click has answered
		return r.redirect(p.Link().String())
	}
	log := in.logger(r, p.Action.Name, t.queue).With("state", cmp.Or(p.State.Name, "pending,ready"), "selected", p.Matched)
	if p.Named > 0 {
		log = log.With("ids", t.selector.IDs[:min(p.Named, itemsPerPage)])
	} else {
		log = log.With("search", p.Search.query.Encode())
	}
	var when admin.When
	if p.Action.NeedsDue {
		var err error
		if when, p.Review, err = forecast(r, selection, p.When); err != nil {
			p.Invalid = messageOf(err)
			return in.renderTask(r, p)
		}
		// What was typed for a shift does not show where it leads.
		if p.When.isShift() && r.PostForm.Get("reviewed") != p.Reviewed() {
			return in.renderTask(r, p)
		}
		log = log.With("when", p.When.String())
	}
	in.startActing(t, when, p.Review, log).wait(quickTask)
	return r.redirect(p.Link().String())
}

func forecast(r *request, selection *admin.Selection, form whenForm) (admin.When, *admin.Forecast, error) {
	when, err := form.parse(r)
	if err != nil {
		return when, nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	f, err := selection.Forecast(ctx, when)
	if err != nil {
		return when, nil, err
	}
	return when, &f, nil
}

// dropTask is "Go back". If another tab has confirmed the task meanwhile, it shows that.
func (*Inspector) dropTask(r *request, t *task) error { return leaveTask(r, t, t.drop()) }

func (*Inspector) stopTask(r *request, t *task) error { return leaveTask(r, t, t.stop()) }

func leaveTask(r *request, t *task, ending job) error {
	ending.wait(quickTask)
	status := t.snapshot()
	if status.Phase == phaseDropped {
		return r.redirect(status.Back.String())
	}
	return r.redirect(status.Link().String())
}
