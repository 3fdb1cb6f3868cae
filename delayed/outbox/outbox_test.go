package outbox

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// Whatever needs a database is tested in integration/outbox, so that this module needs no driver.

func TestArgumentsFollowTheirParameters(t *testing.T) {
	for numbered, want := range map[bool][]any{
		true:  {"$3 $1 $3 $2 clock", []byte("q"), "two", "three"},
		false: {"? ? ? ? clock", "three", []byte("q"), "three", "two"},
	} {
		s := variant{numbered: numbered, now: "clock"}.statement("$3 $1 $3 $2 {now}")
		query, args := (&table{queue: []byte("q")}).bind(s, "two", "three")
		te.Equal(t, "bound", append([]any{query}, args...), want)
	}
}

func TestMySQLsSchemaIsOneStatement(t *testing.T) {
	te.Equal(t, "statements", strings.Count(MySQL.Schema(), ";"), 1)
}

func TestLagIsTheAgeOfWhatRedisLacks(t *testing.T) {
	at := func(ms int64) sql.NullInt64 { return sql.NullInt64{Int64: ms, Valid: true} }
	s := status{now: 1000, lastBatch: 7, inLastBatch: at(700)}
	te.Equal(t, "with all sent", lag(s, nil, 7), 0)
	s.unsent = at(900)
	te.Equal(t, "with new rows", lag(s, nil, 7), 100*time.Millisecond)
	te.Equal(t, "with a batch on its way", lag(s, nil, 6), 300*time.Millisecond)
	te.Equal(t, "in a replay", lag(s, &replay{Began: 500}, 7), 500*time.Millisecond)
	s.setAside = at(100)
	te.Equal(t, "with a refused row", lag(s, nil, 7), 900*time.Millisecond)
}

// Redis keeps this text from one release to the next.
func TestTheStoredProgressKeepsItsForm(t *testing.T) {
	after := &cursor{Due: 5, Key: []byte("\xff")}
	te.Equal(t, "a position", new(progress[position]).moveTo(position{Batch: 9, After: after, Replay: &replay{From: 1, To: 8, After: after, Began: 3}}).To,
		`{"batch":9,"after":{"due":5,"key":"/w=="},"replay":{"from":1,"to":8,"after":{"due":5,"key":"/w=="},"began":3}}`)
	te.Equal(t, "a refusal", new(progress[position]).moveTo(position{Batch: 1, Refused: &refusal{cursor: *after, Batch: 2, Size: 3}}).To,
		`{"batch":1,"refused":{"due":5,"key":"/w==","batch":2,"size":3}}`)
	te.Equal(t, "a mark", new(progress[mark]).moveTo(mark{Batch: 1, Due: 2, Made: 3, Consumed: 4}).To, `{"batch":1,"due":2,"made":3,"consumed":4}`)
}
