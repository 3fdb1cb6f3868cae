package admin_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func version1() string { return string(te.Must(os.ReadFile("testdata/export-v1.jsonl"))) }

func TestVersion1IsRead(t *testing.T) {
	e := te.New(t)
	te.Equal(t, "result", te.Must(load(e, version1(), admin.ImportOptions{})), admin.Imported{Stored: 9})
	var got []admin.Item
	for _, state := range states {
		got = append(got, items(e, state)...)
	}
	ms := time.UnixMilli
	te.Equal(t, "items", got, []admin.Item{
		{State: "pending", ID: "4102444800000-07000000000000a1", Time: farFuture, Key: "order-42", Payload: []byte(`{"order":42,"note":"<加急>\n"}`)},
		{State: "pending", ID: "4102444800001-080102030405060708", Time: ms(4102444800001), Key: "\xff\x00", Payload: []byte("\x03order-4\xb3")},
		{State: "pending", ID: "9007199254740992-f1f2f3f4f5f6f7f8", Time: ms(1 << 53)},
		{State: "ready", Payload: []byte("order-40")},
		{State: "ready", Position: 1, Payload: []byte("order-40")},
		{State: "retrying", ID: "5f0c.1", Time: ms(0), Attempts: 1, Error: "timeout", Payload: []byte("order-39")},
		{State: "retrying", ID: "5f0c.2", Time: ms(4102444700000), Attempts: 2, Error: "no stock", Payload: []byte("order-38")},
		{State: "dead", ID: "5f0c.3", Time: ms(1767225500000), Attempts: 10, Error: "\x1b[0m", Payload: []byte("order-37")},
		{State: "set-aside", ID: got[len(got)-1].ID, Time: ms(1767225600000), Error: "entry fits neither of Redisson's layouts", Payload: []byte("not an entry")},
	})
	checkListed(t, e)

	te.Must(inside(e).Claim(e.Ctx, "token", time.Hour, 1))
	te.Equal(t, "lines", sorted(strings.Split(export(e), "\n")), sorted(strings.Split(strings.Replace(version1(), `"version":1`, `"version":2`, 1), "\n")))
	te.Equal(t, "cancelled by key", te.Must(producer(e, name).CancelKey(e.Ctx, "order-42")), true)
}

func TestRoundTripKeepsEverything(t *testing.T) {
	from, to := te.New(t), te.New(t)
	everyByte := make([]byte, 256)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	for _, payload := range numbered("held", 60) {
		hold(from, payload, store.Bury)
	}
	hold(from, "\xff", store.Retry)
	odd := []string{"", " ", "😀", "\u2028\u009b\x7f", "\uFEFF", "a\r\nb", `\u0000"`, string(everyByte), strings.Repeat(`"`, 40_000)}
	from.Redis.RPush(from.Ctx, name, slices.Concat(odd, numbered("r", 600)))
	offer(from, farFuture, slices.Concat(odd, numbered("p", 1100))...)
	te.Must(producer(from, name).Offer(from.Ctx, nil, time.Hour, delayed.WithKey(string(everyByte))))
	setAside(from, 7, entry(1, "orphan"))

	file := export(from)
	te.Equal(t, "has control codes", strings.ContainsAny(file, "\x1b\x7f\u009b\r"), false)
	te.Must(load(to, file, admin.ImportOptions{}))
	for _, state := range states {
		te.Equal(t, string(state), items(to, state), items(from, state))
	}
	checkListed(t, to)
}

func TestExportKeepsWhatOtherWritersLeftInTheTimeoutSet(t *testing.T) {
	from, to := te.New(t), te.New(t)
	scores := []float64{-5, 1.5, 9e18}
	if te.Real { // miniredis's Lua reads no whole number beyond 64 bits
		scores = append(scores, math.Inf(1))
	}
	values := numbered("v", len(scores))
	for i, score := range scores {
		from.Redis.ZAdd(from.Ctx, keys.Timeout, redis.Z{Score: score, Member: entry(1, values[i])})
	}
	from.Redis.ZAdd(from.Ctx, keys.Timeout, redis.Z{Score: 9, Member: "malformed"})
	te.Must(load(to, export(from), admin.ImportOptions{}))
	te.Equal(t, "pending", payloads(to, admin.StatePending), values)
	te.Equal(t, "set aside", payloads(to, admin.StateSetAside), []string{"malformed"})
}

func TestADamagedExportIsRefusedWhole(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{`{"end":9}`, ``, "cut off after line 11"},
		{`"order-37"}` + "\n" + `{"end":9}`, `"ord`, "line 10"},
		{`{"end":9}`, `{"end":10}`, "should have 10 items, and has 9"},
		{`{"end":9}`, "{\"end\":9}\n{}", "line 12"},
		{`"version":1`, `"version":3`, "format version 3"},
		{`"time_ms":4102444800001`, `"time_ms":5`, "line 3"},
		{`-07000000000000a1`, `-07`, "not the ID of a pending item"},
		{`"5f0c.2"`, `"5f0c.2:error"`, "not the ID of a worker's item"},
		{`"time_ms":4102444700000,`, ``, "needs a time_ms"},
		{`"state":"dead"`, `"state":"late"`, `"late"`},
		{`,"payload":"order-37"`, ``, "no payload"},
		{`"A29yZGVyLTSz"`, `"%"`, "base64"},
	} {
		e := te.New(t)
		te.Fails(t, te.ErrOf(load(e, strings.Replace(version1(), c.old, c.changed, 1), admin.ImportOptions{})), rdelay.ErrInvalid, c.want)
		te.Equal(t, "keys", allKeys(e), nil)
	}
}
