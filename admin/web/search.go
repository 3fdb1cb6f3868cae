package web

import (
	"cmp"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/timetext"
)

// searchFields are the parameters that pick items. They have the names of the command's flags.
var searchFields = []struct{ name, label string }{
	{"contains", "Payload contains"}, {"key", "Key"}, {"id", "ID"}, {"error", "Error contains"}, {"where", "Where"},
	{"due-within", "Within"}, {"due-after", "From"}, {"due-before", "Before"},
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
	name, err := r.choice("state", stateNames())
	s.State = stateNamed(admin.State(name))
	s.Link = s.State.in(queueLink(queue.Name()))
	for _, field := range searchFields {
		s.Link = s.Link.With(field.name, r.query.Get(field.name))
	}
	get := s.Link.Get
	// The zone goes in the address, so that a shared link picks the same items for all.
	if get("where")+get("due-after")+get("due-before") != "" {
		s.Link = s.Link.With("tz", cmp.Or(r.query.Get("tz"), r.zone.String()))
	}
	for _, field := range searchFields {
		if text := get(field.name); text != "" {
			s.Conditions = append(s.Conditions, condition{field.label, frontend.Shorten(text, 200), s.Link.With(field.name, "")})
		}
	}
	if err != nil {
		return s, err
	}

	s.selector = admin.Selector{
		States: []admin.State{s.State.Name}, IDs: strings.Fields(get("id")), Key: get("key"), Contains: get("contains"),
		ErrorContains: get("error"), Where: get("where"), Decoder: in.options.Decoder,
	}
	if s.selector.Zone, err = time.LoadLocation(s.Link.Get("tz")); err != nil {
		return s, badRequest("%.60q is not a time zone, such as Asia/Shanghai.", s.Link.Get("tz"))
	}
	if text := get("due-within"); text != "" {
		within, err := timetext.ParseDelay(text)
		if err != nil {
			return s, err
		}
		s.selector.DueWithin = max(within, time.Nanosecond) // 0 would be no bound
	}
	if s.selector.DueAfter, err = parseBound(get("due-after"), s.selector.Zone); err != nil {
		return s, err
	}
	if s.selector.DueBefore, err = parseBound(get("due-before"), s.selector.Zone); err != nil {
		return s, err
	}
	return s, s.selector.Validate()
}

func parseBound(text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	bound, err := timetext.ParseTime(text, zone)
	if err == nil && bound.IsZero() { // which would be no bound
		return time.Unix(0, 0), nil
	}
	return bound, err
}

// scans reports whether filling a page may take reading every item.
func (s search) scans() bool {
	return s.selector.Contains+s.selector.ErrorContains+s.selector.Where != ""
}

// Advanced reports whether a field is in use that the form hides at first.
func (s search) Advanced() bool {
	return s.Link.Get("where")+s.Link.Get("id")+s.Link.Get("due-within") != ""
}

// Unsearched leads to all items of the state.
func (s search) Unsearched() link {
	return s.State.in(link{page: "queue"}.With("queue", s.Link.Get("queue"), "span", s.Link.Get("span")))
}
