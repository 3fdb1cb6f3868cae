package frontend

import (
	"context"
	"fmt"
	"strings"

	"github.com/rdelay/rdelay/admin"
)

// Action is something that can be done to a selection of items.
type Action struct {
	Name               string // in addresses and logs
	Label, Doing, Done string // as in "Cancel", "Cancelling" and "Cancelled"
	Effect             string // a sentence for someone who is about to confirm it
	States             []admin.State

	Delivers, Destroys, NeedsDue bool
}

var (
	waiting = []admin.State{admin.StatePending, admin.StateReady, admin.StateRetrying}
	givenUp = []admin.State{admin.StateDead, admin.StateSetAside}
)

// The actions.
var (
	Release = Action{
		Name: "release", Label: "Release", Doing: "Releasing", Done: "Released", Delivers: true,
		Effect: "Each is delivered at once, whenever it was due.", States: []admin.State{admin.StatePending, admin.StateRetrying},
	}
	Reschedule = Action{
		Name: "reschedule", Label: "Reschedule", Doing: "Rescheduling", Done: "Rescheduled", NeedsDue: true,
		Effect: "Each keeps its payload and its key, and gets a new due time.", States: waiting,
	}
	Cancel = Action{
		Name: "cancel", Label: "Cancel", Doing: "Cancelling", Done: "Cancelled", Destroys: true,
		Effect: "Each is deleted, and never delivered. This cannot be undone.", States: waiting,
	}
	SendBack = Action{
		Name: "send-back", Label: "Send back", Doing: "Sending back", Done: "Sent back", Delivers: true,
		Effect: "Each goes to the end of the ready list, and starts again with no attempts.", States: givenUp,
	}
	Purge = Action{
		Name: "purge", Label: "Purge", Doing: "Purging", Done: "Purged", Destroys: true,
		Effect: "Each is deleted. This cannot be undone.", States: givenUp,
	}

	Actions = []Action{Release, Reschedule, Cancel, SendBack, Purge}
)

// Run acts on a selection. Only an action that NeedsDue reads when.
func (a Action) Run(ctx context.Context, s *admin.Selection, when admin.When, options admin.ActionOptions) (admin.Outcome, error) {
	switch {
	case a.Delivers:
		return s.Release(ctx, options)
	case a.Destroys:
		return s.Remove(ctx, options)
	}
	return s.Reschedule(ctx, when, options)
}

// On says what the action does to so many items, as in "Release 3 pending items now".
func (a Action) On(items string) string {
	words := strings.TrimSpace(a.Label + " " + items)
	if a.Name == Release.Name {
		words += " now"
	}
	return words
}

// Headline is the first thing to say of an outcome. It claims no count while all is in doubt.
func (a Action) Headline(o admin.Outcome) string {
	switch {
	case o.Changed == 0 && o.Unknown > 0:
		return "The outcome is unknown"
	case o.Unknown > 0:
		return fmt.Sprintf("%s at least %s", a.Done, Count(o.Changed, "item"))
	}
	return a.Done + " " + Count(o.Changed, "item")
}

// InDoubt tells of [admin.Outcome.Unknown].
func InDoubt(items int) string {
	return Count(items, "item") + " may or may not have been changed, as Redis's confirmation never came."
}

// StillReady tells of the items that [admin.Selection.FellDue] found.
func StillReady(items int) string {
	return Count(items, "item") + " fell due first, and " + Agree(items, "waits", "wait") + " in the ready list, where no consumer has taken " + Agree(items, "it.", "them.")
}

// AtOnce tells of [admin.Forecast.AtOnce].
func AtOnce(items int) string {
	return Count(items, "item") + " would be due in the past, and so be delivered at once."
}
