package store

import (
	"context"
	"sync"

	"github.com/rdelay/rdelay/internal/link"
)

// The short scripts do what most calls ask for, at a fraction of the general script's cost.
// A second run of one would store an item twice, or give a false outcome.
var (
	offerScript       = link.NewScript("offer", link.Once)
	offerKeyedScript  = link.NewScript("offer_keyed", link.Once)
	cancelKeyedScript = link.NewScript("cancel_keyed", link.Once)
)

// maxSkipped is how many calls at most go straight to the general script between two tries.
const maxSkipped = 255

// shortcut remembers that a short script has declined calls, which then took two round
// trips. It is tried half as often after each refusal.
type shortcut struct {
	mu            sync.Mutex
	skip, penalty int
}

func (s *shortcut) worthTrying() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skip--
	return s.skip < 0
}

func (s *shortcut) tried(declined bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if declined {
		s.skip, s.penalty = s.penalty, min(2*s.penalty+1, maxSkipped)
	} else {
		s.skip, s.penalty = 0, s.penalty/2
	}
}

// shortcuts has one shortcut for each short script.
type shortcuts struct{ offer, offerKeyed, cancelKeyed shortcut }

// editShortly applies edits with a short script. With a nil reply and no error, it did nothing.
func (q *Queue) editShortly(ctx context.Context, edits []Edit) (link.Reply, error) {
	var offers, keyed, cancels int
	var anyOrigin bool
	for i := range edits {
		e := &edits[i]
		anyOrigin = anyOrigin || e.AnyOrigin || e.Target.AnyOrigin
		switch {
		case e.IsOffer() && !e.Replace:
			offers++
			keyed += min(len(e.Key), 1)
		case e.isCancelByKey():
			cancels++
		}
	}

	var script *link.Script
	var used *shortcut
	var args []any
	switch all := len(edits); {
	case offers == all && keyed == 0 && q.shortcuts.offer.worthTrying():
		script, used, args = offerScript, &q.shortcuts.offer, q.offerArgs(edits)
	case offers == all && keyed > 0 && keysDiffer(edits) && q.shortcuts.offerKeyed.worthTrying():
		script, used, args = offerKeyedScript, &q.shortcuts.offerKeyed, q.offerKeyedArgs(edits, anyOrigin)
	case cancels == all && q.shortcuts.cancelKeyed.worthTrying():
		script, used, args = cancelKeyedScript, &q.shortcuts.cancelKeyed, q.cancelKeyedArgs(edits, anyOrigin)
	default:
		return link.Reply{}, nil
	}
	keys := q.Keys.bind(script, nil)
	reply, err := q.writes.Attempt(ctx, script, keys, args...)
	used.tried(reply.IsNil() && err == nil)
	// A script that returns a list costs Redis a tenth more, so one answer comes bare.
	return reply.AsArray(), q.explain(ctx, err, keys...)
}

func keysDiffer(offers []Edit) bool {
	seen := make(map[string]bool, len(offers))
	for i := range offers {
		key := offers[i].Key
		if seen[key] {
			return false
		}
		seen[key] = key != ""
	}
	return true
}

func (q *Queue) offerArgs(offers []Edit) []any {
	args := append(make([]any, 0, 3+3*len(offers)), callerClock(), q.Keys.Channel)
	for i := range offers {
		args = append(args, string(offers[i].When), offers[i].Entry)
	}
	return args
}

func (q *Queue) offerKeyedArgs(offers []Edit, anyOrigin bool) []any {
	args := q.offerArgs(offers)
	for i := range offers {
		if key := offers[i].Key; key == "" {
			args = append(args, "")
		} else {
			args = append(args, "k"+key)
		}
	}
	return append(args, flag(anyOrigin))
}

func (q *Queue) cancelKeyedArgs(cancels []Edit, anyOrigin bool) []any {
	args := append(make([]any, 0, 2+len(cancels)), flag(q.writes.MayWait()), flag(anyOrigin))
	for i := range cancels {
		args = append(args, "k"+cancels[i].Target.Key)
	}
	return args
}
