package admin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/expression"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// Selector picks items. An item must meet every condition that is set, so the zero
// Selector picks all pending items.
//
// Not every state has every property. Ready items have no time, only pending and
// retrying items have a key, and pending and ready items have no error. A state that
// lacks what a condition needs is left out, and it is an error if none remains.
type Selector struct {
	// States says where to look. It is [StatePending] if empty. States are always read
	// in the order of [States].
	States []State

	IDs []string // any of these, as [Item.Ref] gives them
	Key string   // the offer key

	// Contains is text or a number in the payload. Without a Decoder it must be there byte
	// for byte. In a Java codec's payload that cannot be decoded, a match may be a guess;
	// see [Item.Guess].
	Contains string

	// ErrorContains is text in [Item.Error].
	ErrorContains string

	// ErrorLike is an [ErrorGroup.Pattern], or the error of any item of that group.
	ErrorLike string

	// These bound [Item.Time]. DueAfter includes its instant and DueBefore does not.
	// DueWithin counts from Redis's clock, and includes what is overdue.
	DueAfter, DueBefore time.Time
	DueWithin           time.Duration

	// Where is an expression of up to 4,096 bytes in the language of
	// https://expr-lang.org, such as
	//
	//	value.kind == "COUPON" && attempts > 2
	//
	// It can use value and class, which are what the Decoder makes of the payload, and
	// key, due, attempts and error. Comparing unlike types, such as text with a
	// number, makes the item unreadable; see [Tally]. docs/selectors.md has the rules.
	Where string

	// Zone is that of due, and of a date in Where that names none. Nil is the local zone.
	Zone *time.Location

	// Decoder reads payloads for Contains and Where. Package compat/jar has one for all
	// of Redisson's codecs.
	Decoder compat.Decoder
}

// States returns every state, in the order that items pass through them.
func States() []State {
	return []State{StatePending, StateReady, StateInFlight, StateRetrying, StateDead, StateSetAside}
}

// Validate returns the [rdelay.ErrInvalid] that using the selector would, without
// asking Redis. For a bad expression, it gives the line and the column.
func (s Selector) Validate() error {
	if _, err := s.compile(); err != nil {
		return fmt.Errorf("rdelay: %w", err)
	}
	return nil
}

// filter is a checked Selector, for one goroutine.
type filter struct {
	Selector

	low, high store.Score            // both included
	where     *expression.Expression // or nil
	contains  func(payload []byte) (bool, error)
	errorLike func(text string) bool
}

func (s Selector) compile() (*filter, error) {
	f := &filter{Selector: s, low: store.Score(math.Inf(-1)), high: store.Score(math.Inf(1))}
	if f.contains = searchBytes(s.Contains); s.Decoder != nil && s.Contains != "" {
		f.contains = s.Decoder.Search(s.Contains)
	}
	f.errorLike = errorLike(s.ErrorLike)
	if err := f.setPeriod(); err != nil {
		return nil, err
	}
	if err := f.setWhere(); err != nil {
		return nil, err
	}
	if err := f.setStates(); err != nil {
		return nil, err
	}
	return f, f.setIDs()
}

func (f *filter) setWhere() (err error) {
	if f.Where == "" {
		return nil
	}
	if f.where, err = expression.Compile(f.Where, cmp.Or(f.Zone, time.Local)); err != nil {
		return fault.Invalid("bad expression: %v", err)
	}
	if f.where.UsesPayload && f.Decoder == nil {
		return fault.Invalid("the expression uses value or class, which need a Decoder")
	}
	return nil
}

var errNeedsDecoder = errors.New("a payload of a binary Java codec can be searched only with a Decoder")

// searchBytes is [compat.Decoder.Search] for a selector that has no decoder.
func searchBytes(text string) func(payload []byte) (bool, error) {
	sought := []byte(text)
	return func(payload []byte) (bool, error) {
		if text == "" {
			return true, nil
		}
		switch found := bytes.Contains(payload, sought); compat.Detect(payload) {
		case compat.FormatText, compat.FormatJSON, compat.FormatJackson, compat.FormatUnknown:
			return found, nil
		default:
			return found, errNeedsDecoder
		}
	}
}

func (f *filter) setPeriod() (err error) {
	if f.DueWithin < 0 {
		return fault.Invalid("the period %v is negative", f.DueWithin)
	}
	if !f.DueAfter.IsZero() {
		if f.low, err = store.ScoreAt(f.DueAfter); err != nil {
			return err
		}
	}
	if !f.DueBefore.IsZero() {
		end, err := store.ScoreAt(f.DueBefore)
		if err != nil {
			return err
		}
		f.high = store.Score(math.Nextafter(float64(end), math.Inf(-1)))
	}
	if f.low > f.high {
		return fault.Invalid("no time is both from %v on and before %v", f.DueAfter.Format(time.RFC3339), f.DueBefore.Format(time.RFC3339))
	}
	return nil
}

func (f *filter) setStates() (lacking error) {
	wanted := f.States
	if len(wanted) == 0 {
		wanted = []State{StatePending}
	}
	for _, state := range wanted {
		if !slices.Contains(States(), state) {
			return unknownState(state)
		}
	}
	f.States = slices.DeleteFunc(States(), func(state State) bool {
		if !slices.Contains(wanted, state) {
			return true
		}
		err := f.appliesTo(state)
		lacking = cmp.Or(lacking, err)
		return err != nil
	})
	if len(f.States) > 0 {
		return nil
	}
	return lacking
}

// appliesTo also looks at the expression: key != "keep" would be true of a ready item
// that was offered with that key, since Redis has dropped it.
func (f *filter) appliesTo(state State) error {
	needsKey := f.Key != "" || f.where != nil && f.where.UsesKey
	needsTime := f.DueWithin > 0 || !f.DueAfter.IsZero() || !f.DueBefore.IsZero() || f.where != nil && f.where.UsesDue
	switch {
	case needsKey && state != StatePending && state != StateRetrying:
		return fault.Invalid("Redis keeps no key for %s items; search for text in their payloads", state)
	case f.ErrorContains+f.ErrorLike != "" && (state == StatePending || state == StateReady):
		return fault.Invalid("%s items have no error; retrying and dead ones do", state)
	case state == StateReady && needsTime:
		return fault.Invalid("Redis keeps no due time for ready items")
	}
	return nil
}

// setIDs drops repeated IDs. Only those of pending and of ready items have a form to check.
func (f *filter) setIDs() error {
	f.IDs = slices.Clone(f.IDs)
	for i, text := range f.IDs {
		if id, ok := store.ParseID(text); ok {
			f.IDs[i] = id.String()
		}
	}
	slices.Sort(f.IDs)
	f.IDs = slices.Compact(f.IDs)
	if slices.ContainsFunc(f.States, func(state State) bool { return state != StatePending && state != StateReady }) {
		return nil
	}
	for _, id := range f.IDs {
		_, pending := store.ParseID(id)
		if _, ready := parseReadyRef(id); !pending && !ready {
			return fault.Invalid("%.60q is not an ID, which looks like 1767225600000-07c1d2e3f4a5b697", id)
		}
	}
	return nil
}

func (f *filter) readsPayloads() bool { return f.Contains != "" || f.where != nil }

// matches tries the cheap conditions first, so an item that fails one is never
// unreadable. An error means that it cannot be sure, and then true is a guess.
func (f *filter) matches(r *row) (bool, error) {
	switch {
	case r.State != StateReady && (r.stored.Member.Score < f.low || r.stored.Member.Score > f.high),
		f.Key != "" && r.Key != f.Key,
		!strings.Contains(r.Error, f.ErrorContains),
		!f.errorLike(r.Error):
		return false, nil
	case r.State == StatePending && r.stored.Malformed != nil:
		return false, r.stored.Malformed
	}
	found, doubt := f.contains(r.Payload)
	if !found || f.where == nil {
		return found, doubt
	}
	if holds, err := f.evaluate(&r.Item); !holds || err != nil {
		return false, err
	}
	return true, doubt
}

func (f *filter) evaluate(item *Item) (bool, error) {
	in := expression.Variables{Key: item.Key, Due: item.Time, Attempts: item.Attempts, Error: item.Error}
	if f.where.UsesPayload {
		decoded, err := f.Decoder.Decode(item.Payload)
		if err != nil {
			return false, err
		}
		in.Value, in.Class = decoded.Value, decoded.Class
	}
	return f.where.Holds(in)
}
