package web

import (
	"cmp"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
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

func (f whenForm) parse(r *request) (admin.When, error) {
	due, err := frontend.ParseDue(frontend.DueMode(f.Mode), f.Value, f.Spread, r.zone)
	if err == nil {
		err = due.RefusePast(r.zone)
	}
	return due.When(), err
}

func (f whenForm) isShift() bool {
	return f.Mode == string(frontend.DueLater) || f.Mode == string(frontend.DueEarlier)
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

// adoptSharedTimes rewrites the times of a link from another zone, which "tz" names, as the
// same instants in the viewer's. Otherwise what the viewer types next would be read in the
// sender's zone. An expression cannot be rewritten, so it keeps its zone as "where-tz".
func (r *request) adoptSharedTimes() {
	name := r.query.Get("tz")
	sender, err := time.LoadLocation(name)
	if name == "" || name == r.zone.String() || err != nil { // the search reports an unknown zone
		return
	}
	r.query.Set("tz", r.zone.String())
	if r.query.Get("where") != "" {
		r.query.Set("where-tz", cmp.Or(r.query.Get("where-tz"), name))
	}
	for _, bound := range []string{"due-after", "due-before"} {
		meant, err := timetext.ParseTime(r.query.Get(bound), sender)
		if err != nil {
			continue
		}
		// A local time that a change of clocks repeats needs its offset.
		for _, text := range []string{r.query.Get(bound), meant.In(r.zone).Format("2006-01-02 15:04:05.999"), meant.In(r.zone).Format(time.RFC3339Nano)} {
			if read, err := timetext.ParseTime(text, r.zone); err == nil && read.Equal(meant) {
				r.query.Set(bound, text)
				break
			}
		}
	}
}
