package admin_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const schedule = `{"payload": "café", "at": "2100-01-01 08:00:00", "key": "\u0061"}
{"payload": {"order": 12345678901234567890}, "at": "2100-01-01T00:00:01Z", "key": 7}
{"payload_base64": "AP8=", "at": 4102444802, "key": null}
`

var shanghai = time.FixedZone("Shanghai", 8*3600)

func TestAScheduleIsTheSameHoweverItIsSaved(t *testing.T) {
	for title, file := range map[string]string{
		"clean":            schedule,
		"BOM":              "\uFEFF" + schedule,
		"CRLF":             strings.ReplaceAll(schedule, "\n", "\r\n"),
		"blank lines":      "\n" + strings.ReplaceAll(schedule, "\n", " \n\t\n"),
		"no final newline": strings.TrimSpace(schedule),
		"UTF-16":           te.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(schedule)),
	} {
		t.Run(title, func(t *testing.T) {
			e, options := te.New(t), admin.ImportOptions{Zone: shanghai}
			te.Equal(t, "result", te.Must(load(e, file, options)), admin.Imported{Stored: 3})
			var got []string
			for _, item := range items(e, admin.StatePending) {
				got = append(got, fmt.Sprintf("%v %s %s", item.Time.Sub(farFuture), item.Key, item.Payload))
			}
			te.Equal(t, "items", got, []string{"0s a café", `1s 7 {"order":12345678901234567890}`, "2s  \x00\xff"})
			te.Equal(t, "the clean file after it", te.Must(load(e, schedule, options)), admin.Imported{Earlier: 3})
		})
	}
}

func TestAScheduleUsesTheCodecAndRedissClockAndIsAnnounced(t *testing.T) {
	e := te.New(t)
	subscription := e.Redis.Subscribe(e.Ctx, keys.Channel)
	defer subscription.Close()
	te.Must(subscription.Receive(e.Ctx))

	before := e.Now()
	te.Must(load(e, `{"payload":"late","in":"3d"}`+"\n"+`{"payload":"ab","in":"2d"}`, admin.ImportOptions{Codec: kryo.New[string]()}))
	head := items(e, admin.StatePending)[0]
	te.Equal(t, "payload", string(head.Payload), "\x03a\xe2")
	if offered := head.Time.Add(-48 * time.Hour); offered.Before(before) || offered.After(e.Now().Add(time.Millisecond)) {
		t.Errorf("due at %v, which is not two days after %v", head.Time, before)
	}
	te.Equal(t, "announced", te.Must(subscription.ReceiveMessage(e.Ctx)).Payload, fmt.Sprint(head.Time.UnixMilli()))
}

func TestABadLineIsNamedBeforeAnythingIsWritten(t *testing.T) {
	e := te.New(t, rdelay.WithMaxPayload(100))
	good := strings.Repeat(`{"payload":"x","in":"1h"}`+"\n", 600) + "\n"
	for line, want := range map[string]string{
		`{"payload":"x"}`: `either "at"`,
		`{"payload":"x","in":"1h","at":"2100-01-01"}`:   `either "at"`,
		`{"payload":null,"in":"1h"}`:                    "no payload",
		`{"payload":"x","payload_base64":"","in":"1h"}`: "both",
		`{"payload":"x","payload":"y","in":"1h"}`:       "twice",
		`{"payload":"x","in":30}`:                       `"30" is not a delay`,
		`{"payload":"x","at":"01/02/2027"}`:             "is not a time",
		`{"payload":"x","in":"1h","kye":"a"}`:           `unknown field "kye"`,
		`{"payload":"x","in":"1h"} {"payload":"y"}`:     "a line of its own",
		`{"payload":NaN}`:                               "not valid JSON",
		`{"payload":"x",`:                               "does not end on this line",
		`[{"payload":"x","in":"1h"}]`:                   "one object on each line",
		"{\"payload\":\"caf\xe9\",\"in\":\"1h\"}":       "not UTF-8",
		`{"payload":` + strings.Repeat("[", 20000):      "depth",
		`{"payload":1,"in":"1h","key":1` + zeros(1024):  "limit is 1024",
	} {
		te.Fails(t, te.ErrOf(load(e, good+line, admin.ImportOptions{})), rdelay.ErrInvalid, "line 602", want)
	}
	for _, size := range []int{100, 100_000} {
		te.Fails(t, te.ErrOf(load(e, good+`{"in":"1h","payload":1`+zeros(size), admin.ImportOptions{})), rdelay.ErrTooLarge, "line 602")
	}
	te.Fails(t, te.ErrOf(load(e, strings.ReplaceAll(good, "\n", "\r"), admin.ImportOptions{})), rdelay.ErrInvalid, "line 1", "LF or CRLF")
	te.Fails(t, te.ErrOf(load(e, "\uFEFF\n", admin.ImportOptions{})), rdelay.ErrInvalid, "the file is empty")
	te.Equal(t, "keys", allKeys(e), nil)
}

// zeros ends a number and its object.
func zeros(n int) string { return strings.Repeat("0", n) + "}" }

// readyFile is an export of ready items, which only the recorded progress can keep
// from doubling.
func readyFile(t *testing.T, values []string) string {
	e := te.New(t)
	e.Redis.RPush(e.Ctx, name, values)
	return export(e)
}

func TestAnInterruptedImportResumes(t *testing.T) {
	e, values := te.New(t), numbered("r", 1200)
	file := readyFile(t, values)
	ctx, cancel := context.WithCancel(e.Ctx)
	result, err := open(e).Import(ctx, strings.NewReader(file), admin.ImportOptions{Progress: func(int, int) { cancel() }})
	te.Fails(t, err, context.Canceled)
	te.Equal(t, "first run", result, admin.Imported{Stored: 500})

	te.Equal(t, "second run", te.Must(load(e, file, admin.ImportOptions{Again: true})), admin.Imported{Stored: 700, Earlier: 500})
	te.Equal(t, "third run", te.Must(load(e, file, admin.ImportOptions{})), admin.Imported{Earlier: 1200})
	te.Equal(t, "ready", payloads(e, admin.StateReady), values)
	te.Equal(t, "again", te.Must(load(e, file, admin.ImportOptions{Again: true})), admin.Imported{Stored: 1200})
}

func TestALostReplyOrASecondImportDoublesNothing(t *testing.T) {
	e, values := te.NewProxied(t), numbered("r", 2200)
	file := readyFile(t, values)
	dropped := e.Proxy.DropReply(func(c faultproxy.Command) bool { return len(c) > 1000 })
	var imports errgroup.Group
	for range 3 {
		imports.Go(func() error { return te.ErrOf(load(e, file, admin.ImportOptions{})) })
	}
	te.OK(t, imports.Wait())
	te.Receive(e.Ctx, t, dropped)
	te.Equal(t, "ready", payloads(e, admin.StateReady), values)
}

func TestImportSkipsWhatTheQueueHas(t *testing.T) {
	e := te.New(t)
	te.Must(load(e, version1(), admin.ImportOptions{}))
	te.Equal(t, "again", te.Must(load(e, version1(), admin.ImportOptions{Again: true})), admin.Imported{Stored: 2, Duplicates: 7})
	te.Equal(t, "a taken key", te.Must(load(e, `{"payload":"x","in":"1h","key":"order-42"}`, admin.ImportOptions{})), admin.Imported{Duplicates: 1})
	checkListed(t, e)
}

func TestImportWritesNothingPastAKeyOfTheWrongType(t *testing.T) {
	e := te.New(t)
	items := inside(e).Keys.Items()
	e.Redis.Set(e.Ctx, items, "x", 0)
	te.Fails(t, te.ErrOf(load(e, version1(), admin.ImportOptions{})), rdelay.ErrWrongType, items)
	te.Equal(t, "keys", allKeys(e), []string{items})
}
