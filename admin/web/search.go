package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// searchFields are the parameters that pick items. They have the names of the command's flags.
var searchFields = append(slices.Clone(frontend.Fields), frontend.Field{
	Name: "id", Label: "ID",
	Set: func(s *admin.Selector, text string) error { s.IDs = strings.Fields(text); return nil },
})

// everyState is the tab for the items of all states. It has no actions, as each suits only some.
var everyState = state{
	Name: "all", Label: "All", Noun: "item", Time: "Time", HasKey: true, HasError: true,
	count: func(s admin.Stats) int { return s.Items() - s.InTransit },
}

// search is the items of one queue and state that an address picks.
type search struct {
	State      state
	Link       link // to the first page of them
	Conditions []condition

	selector admin.Selector
}

// condition is a field that is filled in.
type condition struct {
	Label, Text string
	Without     link
}

// searchOf returns the search with its Link and State even if a field cannot be used.
func (in *Inspector) searchOf(r *request, queue *admin.Queue) (search, error) {
	var s search
	name, err := r.choice("state", append(stateNames(), string(everyState.Name)))
	s.State = stateNamed(admin.State(name))
	s.selector = admin.Selector{States: []admin.State{s.State.Name}, Decoder: in.options.Decoder}
	if admin.State(name) == everyState.Name {
		s.State, s.selector.States = everyState, admin.States()
	}
	s.Link = s.State.in(queueLink(queue.Name()))
	for _, field := range searchFields {
		s.Link = s.Link.With(field.Name, frontend.Pasted(r.Context(), queue, field.Name, r.query.Get(field.Name)))
	}
	// The zone goes in the address, so that a shared link picks the same items for all.
	if s.uses(func(f frontend.Field) bool { return f.Timed && f.Name != "due-within" || f.Name == "where" }) {
		s.Link = s.Link.With("tz", cmp.Or(r.query.Get("tz"), r.zone.String()))
	}
	if zone := r.query.Get("where-tz"); s.Link.Get("where") != "" && zone != r.zone.String() {
		s.Link = s.Link.With("where-tz", zone)
	}
	useZone := func(name string) {
		var unknown error
		if s.selector.Zone, unknown = time.LoadLocation(name); unknown != nil {
			err = cmp.Or(err, badRequest("%.60q is not a time zone, such as Asia/Shanghai.", name))
		}
	}
	useZone(s.Link.Get("tz"))
	for _, field := range searchFields {
		if text := s.Link.Get(field.Name); text != "" {
			s.Conditions = append(s.Conditions, condition{field.Label, frontend.Shorten(text, 200), s.Link.With(field.Name, "")})
			err = cmp.Or(err, field.Set(&s.selector, text))
		}
	}
	if zone := s.Link.Get("where-tz"); zone != "" { // the bounds have been read, so this is the expression's alone
		useZone(zone)
	}
	return s, cmp.Or(err, s.selector.Validate())
}

// uses reports whether a field of some kind is filled in.
func (s search) uses(kind func(frontend.Field) bool) bool {
	return slices.ContainsFunc(searchFields, func(f frontend.Field) bool { return kind(f) && s.Link.Get(f.Name) != "" })
}

// scans reports whether filling a page may take reading every item.
func (s search) scans() bool { return s.uses(func(f frontend.Field) bool { return f.Scans }) }

func (s search) timed() bool { return s.uses(func(f frontend.Field) bool { return f.Timed }) }

// withLaterStates also finds an item that has just moved on, as by falling due.
func (s search) withLaterStates() admin.Selector {
	selector := s.selector
	selector.States = slices.Concat(selector.States, frontend.LaterStates(selector))
	return selector
}

// Mixed reports whether the items may be of any state.
func (s search) Mixed() bool { return s.State.Name == everyState.Name }

// tabs lead to each state with the conditions that suit them all, and to all states with the rest too.
func (s search) tabs(stats admin.Stats) []stateCount {
	shared := s.Unsearched()
	for _, name := range []string{"contains", "where", "where-tz", "tz"} {
		shared = shared.With(name, s.Link.Get(name))
	}
	all := everyState.in(s.Link).With("due-within", "", "due-after", "", "due-before", "")
	return append(countsOf(stats, shared), stateCount{state: everyState, Count: everyState.count(stats), Link: all})
}

// period is the part of the chart that the search is about.
func (s search) period() interval {
	if s.State.Name != admin.StatePending {
		return interval{}
	}
	return interval{s.selector.DueAfter.UTC(), s.selector.DueBefore.UTC()}
}

// Advanced reports whether a field is in use that the form hides at first.
func (s search) Advanced() bool {
	return s.Link.Get("where")+s.Link.Get("id")+s.Link.Get("due-within") != ""
}

// MoreFields returns the fields for which the form has no place of their own.
func (s search) MoreFields() (more []frontend.Field) {
	for _, f := range frontend.Fields {
		if slices.Contains([]string{"contains", "key", "error", "where"}, f.Name) || f.Name == "error-like" && !s.State.HasError || f.Timed && s.State.Time == "" {
			continue
		}
		if f.Timed {
			f.Label = s.State.Time + " " + strings.ToLower(f.Label)
		}
		more = append(more, f)
	}
	return more
}

// Unsearched leads to all items of the state.
func (s search) Unsearched() link {
	return s.State.in(link{page: "queue"}.With("queue", s.Link.Get("queue"), "span", s.Link.Get("span")))
}
