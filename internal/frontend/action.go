package frontend

import (
	"context"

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
