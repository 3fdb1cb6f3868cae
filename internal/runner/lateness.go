package runner

import (
	"crypto/rand"
	"strconv"
	"strings"
	"time"
)

// A ready item is a bare payload, with no due time. So a claim works out roughly when
// its first item fell due, and writes that at the start of its token. The token begins
// each item's ID, which lasts through retries in any process.

// newToken returns a token that is used only once.
func newToken(due time.Time) string {
	return strconv.FormatInt(due.UnixMilli(), 10) + "_" + rand.Text()[:20]
}

// oldestDue returns a time by which the next ready item had fallen due.
func (l *Lane) oldestDue() time.Time {
	now := l.Core.Session.Clock.Now()
	return now.Add(-l.Core.Record.Behind(now))
}

// sinceDue returns how long ago an item fell due, or 0 if its ID does not say.
func (l *Lane) sinceDue(id string) time.Duration {
	text, _, found := strings.Cut(id, "_")
	due, err := strconv.ParseInt(text, 10, 64)
	if !found || err != nil {
		return 0
	}
	return max(l.Core.Session.Clock.Now().Sub(time.UnixMilli(due)), time.Nanosecond)
}
