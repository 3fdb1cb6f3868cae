package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	// The first groups are in view, and the others unfold.
	groupsInView, maxGroupsShown = 5, 50
	// maxRegrouped is the most items that are grouped again at each refresh.
	maxRegrouped = 2000
)

type errorGroupsKey struct {
	queue string
	state admin.State
	time  time.Duration
}

// errorGroups has the largest groups among the oldest items of a state.
type errorGroups struct {
	largest    []admin.ErrorGroup
	Read       int
	Unfinished bool
}

// errorsPanel is the top of a tab whose items have failed.
type errorsPanel struct {
	clock
	errorGroups

	State        state
	Total        int
	Rows, Folded []errorRow
	Others       int   // the items of groups that are not shown
	CountAll     *link // unless that has been tried
	Live         bool
}

type errorRow struct {
	admin.ErrorGroup

	Search  link
	Age     moment
	Actions []frontend.Action
}

// errorsPanelOf returns nil unless the page starts the list of all dead letters or set-aside items.
func (in *Inspector) errorsPanelOf(r *request, queue *admin.Queue, s search, c clock, total int) (*errorsPanel, error) {
	// A refresh comes from a script, and would not use groups that are not live.
	unused := total > maxRegrouped && r.Header.Get(refreshHeader) != ""
	if !slices.Contains(frontend.Purge.States, s.State.Name) || len(s.Conditions) > 0 || r.query.Has("after") || unused {
		return nil, nil
	}
	p := &errorsPanel{clock: c, State: s.State, Total: total, Live: total <= maxRegrouped}
	key := errorGroupsKey{queue.Name(), s.State.Name, redisTimeout * 4 / 5}
	if !r.query.Has("count") {
		key.time, p.CountAll = searchStep, new(s.Link.With("count", "all"))
	}
	var err error
	p.errorGroups, err = in.errorGroups.get(r.Context(), key, func(ctx context.Context) (errorGroups, error) { return groupErrors(ctx, queue, key) })
	p.Others = p.Read
	for _, group := range p.largest {
		p.Others -= group.Count
		p.Rows = append(p.Rows, errorRow{group, s.Link.With("error-like", group.Pattern), c.At(group.Last), in.actionsOn(s.State.Name)})
	}
	if len(p.Rows) > groupsInView+1 {
		p.Rows, p.Folded = p.Rows[:groupsInView], p.Rows[groupsInView:]
	}
	return p, err
}

// groupErrors reads for the key's time at most, so that a flood of dead letters does not hold up their page.
func groupErrors(ctx context.Context, queue *admin.Queue, key errorGroupsKey) (errorGroups, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	started := time.Now()
	groups, tally, err := queue.ErrorGroups(ctx, admin.Selector{States: []admin.State{key.state}}, func(done, total int) {
		if done >= maxRegrouped && done < total && time.Since(started) > key.time {
			stop()
		}
	})
	result := errorGroups{largest: slices.Clone(groups[:min(len(groups), maxGroupsShown)]), Read: tally.Matched}
	if result.Unfinished = errors.Is(err, context.Canceled); result.Unfinished {
		return result, nil
	}
	return result, err
}
