package web

import (
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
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

func (f whenForm) parse(r *request) (admin.When, error) {
	due, err := frontend.ParseDue(frontend.DueMode(f.Mode), f.Value, f.Spread, r.zone)
	if err == nil {
		err = due.RefusePast(r.zone)
	}
	return due.When(), err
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
