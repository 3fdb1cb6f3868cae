package web

import (
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/timetext"
)

// whenForm is the fields that say when items are to fall due.
type whenForm struct {
	Mode, Value, Spread string
	Zone                string

	Shifts, Spreads bool // whether the form has those choices
}

func whenFormOf(r *request) whenForm {
	get := r.PostForm.Get
	return whenForm{Mode: get("mode"), Value: get("when"), Spread: strings.TrimSpace(get("spread")), Zone: r.zone.String()}
}

func (f whenForm) parse(r *request) (when admin.When, err error) {
	if f.Mode == "at" {
		at, err := timetext.ParseTime(f.Value, r.zone)
		if err != nil {
			return when, err
		}
		if at.Before(time.Now()) { // a mistyped year would deliver every item, which cannot be undone
			return when, badRequest("%s has passed. To deliver at once, choose a delay of 0s.", at.In(r.zone).Format("2006-01-02 15:04:05 MST"))
		}
		when = admin.At(at)
	} else {
		delay, err := timetext.ParseDelay(f.Value)
		if err != nil {
			return when, err
		}
		var known bool
		if when, known = map[string]admin.When{"in": admin.In(delay), "later": admin.By(delay), "earlier": admin.By(-delay)}[f.Mode]; !known {
			return when, badRequest("mode must be one of in, at, later, earlier, not %.40q.", f.Mode)
		}
	}
	if f.Spread == "" {
		return when, nil
	}
	spread, err := timetext.ParseDelay(f.Spread)
	return when.Spread(spread), err
}

func (f whenForm) String() string {
	text := f.Mode + " " + f.Value
	switch f.Mode {
	case "at":
		text += " (" + f.Zone + ")"
	case "later", "earlier":
		text = f.Value + " " + f.Mode
	}
	if f.Spread != "" {
		text += ", spread over " + f.Spread
	}
	return text
}
