package editor

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

func TestCallsOverlapWhileTheyAreSlowAndRedisHasLittleToDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const quick, slow, later = time.Millisecond, 30 * time.Millisecond, 2 * overlapMemory
		one := make([]store.Outcome, 1)
		var o overlap
		for _, call := range []struct {
			name        string
			after, took time.Duration
			outcomes    []store.Outcome
			want        int
		}{
			{"a quick call", 0, quick, one, 0},
			{"a timeout", 0, slow, nil, 0},
			{"a slow call", 0, slow, one, maxOverlap},
			{"a quick call just after", 0, quick, one, maxOverlap},
			{"a quick call later", later, quick, one, 0},
			{"a large call", 0, slow, make([]store.Outcome, secondCallAt), 0},
			{"a slow call just after", 0, slow, one, 0},
			{"a slow call later", later, slow, one, maxOverlap},
			{"a call that is deferred", 0, slow, []store.Outcome{{Ticket: "head"}}, 0},
		} {
			time.Sleep(call.after)
			o.observe(time.Now().Add(-call.took), call.outcomes)
			if got := o.allowed(); got != call.want {
				t.Errorf("after %s, %d edits may overlap; want %d", call.name, got, call.want)
			}
		}
	})
}
