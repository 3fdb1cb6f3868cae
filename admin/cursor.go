package admin

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// maxCursorMember is more than the ID and the token of a lease take.
const maxCursorMember = 256

// cursor is a place just after an item. It holds no payload, as it may go in a URL.
type cursor struct {
	state State // empty at the start

	// In a sorted set, the place is after this member, and among items that were looked
	// up by ID, after the one that member.Value names. Among ready items it is after
	// count of them, the last of which has member.Value as its digest.
	member store.Member
	count  int

	// seen says which of the expression's fields the earlier pages had, so that one that
	// this page lacks is not taken for misspelt.
	seen string
}

// cursorAfter stands a short text in for a long member: one that sorts just after it.
func cursorAfter(r *row) cursor {
	const last = "\xff\xff\xff\xff\xff\xff\xff\xff"
	c := cursor{state: r.State, member: r.stored.Member, count: r.count}
	switch entry, malformed := compat.ParseEntry([]byte(c.member.Value)); {
	case r.State == StateReady:
		digest := digestOf(r.Payload)
		c.member.Value = string(digest[:])
	case malformed == nil:
		c.member.Value = entry.Tag + last
	case len(c.member.Value) > maxCursorMember:
		c.member.Value = c.member.Value[:maxCursorMember] + last
	}
	return c
}

func (c cursor) String() string {
	if c.state == "" {
		return ""
	}
	fields := []string{string(c.state), strconv.Itoa(c.count) + c.seen, c.member.Score.String(), c.member.Value}
	return base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, " ")))
}

func parseCursor(text string, states []State) (cursor, error) {
	if text == "" {
		return cursor{}, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if fields := strings.SplitN(string(raw), " ", 4); err == nil && len(fields) == 4 && slices.Contains(states, State(fields[0])) {
		seen := strings.TrimLeft(fields[1], "0123456789")
		count, countErr := strconv.ParseUint(strings.TrimSuffix(fields[1], seen), 10, 31)
		score, scoreErr := strconv.ParseFloat(fields[2], 64)
		if countErr == nil && scoreErr == nil && !math.IsNaN(score) {
			return cursor{State(fields[0]), store.Member{Value: fields[3], Score: store.Score(score)}, int(count), seen}, nil
		}
	}
	return cursor{}, fault.Invalid("%.60q is not the cursor of a page of these items", text)
}
