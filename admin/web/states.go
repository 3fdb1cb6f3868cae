package web

import (
	"slices"

	"github.com/rdelay/rdelay/admin"
)

// state is how the pages present an [admin.State].
type state struct {
	Name  admin.State
	Label string
	Noun  string // one of its items
	Time  string // what [admin.Item.Time] means, if anything
	Empty string

	HasKey, HasError bool
	count            func(admin.Stats) int
}

var states = []state{
	{
		Name: admin.StatePending, Label: "Pending", Noun: "pending item", Time: "Due", HasKey: true,
		Empty: "Items wait here until they fall due.",
		count: func(s admin.Stats) int { return s.Pending },
	},
	{
		Name: admin.StateReady, Label: "Ready", Noun: "ready item",
		Empty: "Due items wait here for a consumer. Look under Pending for those to come.",
		count: func(s admin.Stats) int { return s.Ready },
	},
	{
		Name: admin.StateInFlight, Label: "In flight", Noun: "in-flight item", Time: "Lease ends", HasError: true,
		Empty: "An item is here while a Go worker handles it. Java consumers and Take leave no trace of theirs.",
		count: func(s admin.Stats) int { return s.InFlight },
	},
	{
		Name: admin.StateRetrying, Label: "Retrying", Noun: "retrying item", Time: "Next attempt", HasKey: true, HasError: true,
		Empty: "An item whose handler failed waits here for its next attempt. There is nothing to do.",
		count: func(s admin.Stats) int { return s.Retrying },
	},
	{
		Name: admin.StateDead, Label: "Dead", Noun: "dead letter", Time: "Died", HasError: true,
		Empty: "An item that has used up its attempts stays here until you send it back or purge it. There is nothing to do.",
		count: func(s admin.Stats) int { return s.Dead },
	},
	{
		Name: admin.StateSetAside, Label: "Set aside", Noun: "set-aside item", Time: "Due or found", HasError: true,
		Empty: "An entry that is malformed, or has lost its due time, is kept here. There is nothing to do.",
		count: func(s admin.Stats) int { return s.SetAside },
	},
}

// stateNamed returns the pending state for a name that is no state's.
func stateNamed(name admin.State) state {
	i := slices.IndexFunc(states, func(s state) bool { return s.Name == name })
	return states[max(i, 0)]
}

func stateNames() (names []string) {
	for _, s := range states {
		names = append(names, string(s.Name))
	}
	return names
}

// stateCount is a cell of the first page, or a tab of a queue's.
type stateCount struct {
	state

	Count int
	Link  link
}

func countsOf(stats admin.Stats, queue link) []stateCount {
	counts := make([]stateCount, len(states))
	for i, s := range states {
		counts[i] = stateCount{s, s.count(stats), s.in(queue)}
	}
	return counts
}

// in leads to the state's tab of a queue.
func (s state) in(queue link) link {
	if s.Name == admin.StatePending {
		return queue.With("state", "")
	}
	return queue.With("state", string(s.Name))
}
