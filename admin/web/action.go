package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// quickTask is how long a request waits for a task before it shows progress instead.
const quickTask = 400 * time.Millisecond

// action adds the words on an action's buttons.
type action struct{ frontend.Action }

// On says what the action does to so many items, as in "Release 3 pending items now".
func (a action) On(items string) string {
	words := strings.TrimSpace(a.Label + " " + items)
	if a.Name == frontend.Release.Name {
		words += " now"
	}
	return words
}

func (in *Inspector) actionsOn(state admin.State) (possible []action) {
	for _, a := range frontend.Actions {
		if in.options.AllowChanges && slices.Contains(a.States, state) {
			possible = append(possible, action{a})
		}
	}
	return possible
}

// selectItems starts a task, which finds the items and then awaits confirmation.
func (in *Inspector) selectItems(r *request) error {
	queue, err := in.open(r)
	if err != nil {
		return err
	}
	s, err := in.searchOf(r, queue)
	if err != nil {
		return err
	}
	possible := in.actionsOn(s.State.Name)
	index := slices.IndexFunc(possible, func(a action) bool { return a.Name == r.PostForm.Get("action") })
	if index < 0 {
		return badRequest("%.40q is not an action on a %s.", r.PostForm.Get("action"), s.State.Noun)
	}
	if possible[index].Delivers {
		if _, err := in.openNamed(r); err != nil {
			return err
		}
	}
	t := &task{queue: queue, status: taskStatus{
		Queue: queue.Name(), Action: possible[index], State: s.State, Conditions: s.Conditions, Back: s.Link, Phase: phaseSelecting,
	}}
	// Nothing ticked must never come to mean everything.
	switch scope, ids := r.query.Get("scope"), r.PostForm["id"]; {
	case scope == "ticked" && len(ids) > 0:
		s.selector = admin.Selector{States: s.selector.States, IDs: ids}
		t.status.Ticked, t.status.Conditions = len(slices.Compact(slices.Sorted(slices.Values(ids)))), nil
	case scope != "all":
		return badRequest("No item was ticked. Nothing was changed.")
	}
	if err := s.selector.Validate(); err != nil {
		return err
	}
	t.selector = s.selector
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
	Invalid string
}

func (in *Inspector) showTask(r *request) error {
	t, err := in.taskOf(r)
	if err != nil {
		return err
	}
	return in.renderTask(r, t, whenForm{Mode: "in", Zone: r.zone.String()}, nil)
}

func (in *Inspector) renderTask(r *request, t *task, when whenForm, invalid error) error {
	status := t.snapshot()
	when.Shifts, when.Spreads = true, status.Matched > 1
	content := actionPage{clock: clock{time.Now().Add(status.skew), r.zone}, taskStatus: status, When: when}
	p := page{template: "action", Title: status.Action.On(""), Content: &content, Screen: "action-" + string(status.Phase)}
	if p.Busy = status.Phase.busy(); p.Busy {
		p.Refresh = status.Link().String()
	}
	if invalid != nil {
		content.Invalid, p.status = messageOf(invalid), http.StatusBadRequest
	}
	return in.render(r, p)
}

func (in *Inspector) confirmTask(r *request) error {
	t, err := in.taskOf(r)
	if err != nil {
		return err
	}
	status := t.snapshot()
	log := in.logger(r, status.Action.Name, t.queue).With("state", status.State.Name, "selected", status.Matched)
	if status.Ticked > 0 {
		log = log.With("ids", t.selector.IDs)
	} else {
		log = log.With("search", status.Back.query.Encode())
	}
	var when admin.When
	var form whenForm
	if status.Action.NeedsDue {
		form = whenFormOf(r)
		if when, err = form.parse(r); err != nil {
			return in.renderTask(r, t, form, err)
		}
		log = log.With("when", form.String())
	}
	in.startActing(t, when, form, log).wait(quickTask)
	return r.redirect(status.Link().String())
}

func (in *Inspector) stopTask(r *request) error {
	t, err := in.taskOf(r)
	if err != nil {
		return err
	}
	t.stop().wait(quickTask)
	status := t.snapshot()
	if status.Phase == phaseDropped {
		return r.redirect(status.Back.String())
	}
	return r.redirect(status.Link().String())
}
