package admin_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestCheckReportsMixedCodecs(t *testing.T) {
	const kryo, jackson, marshalled = "\x03order-4\xb2", `{"@class":"a.B"}`, "\x04\x3e\x02hi"
	lz4 := func(payload string) string {
		return string(te.Must(compress.LZ4(compat.Bytes()).Encode([]byte(payload))))
	}
	e := te.New(t)
	for i, c := range []struct {
		pending, ready []string
		want           string
	}{
		{[]string{kryo, kryo, "order-42"}, nil, "2 kryo, 1 text"},
		{[]string{kryo}, []string{marshalled, marshalled}, "2 marshalling, 1 kryo"},
		{[]string{jackson, `"text"`, "42", "bare text"}, nil, "3 jackson, 1 text"},
		{[]string{kryo, kryo, "7"}, nil, "2 kryo, 1 json"},
		{[]string{lz4(kryo), lz4(kryo)}, []string{lz4(jackson)}, "2 lz4+kryo, 1 lz4+jackson"},
		{[]string{lz4(kryo), lz4(kryo), kryo}, nil, "2 lz4+kryo, 1 kryo"},
		{[]string{lz4("\xff\xfe"), lz4("\xfe\xff"), kryo}, nil, "2 lz4, 1 kryo"},

		{[]string{kryo, "\x00", "\x09\x54"}, []string{kryo}, ""},
		{[]string{jackson, `{"final":true}`, `"text"`, "42", "7", "null"}, nil, ""},
		{[]string{"order-42", `{"a":1}`, "42", "x", ""}, nil, ""},
		{[]string{"\xa2hi", "\x05", "A", "\xc0"}, nil, ""},
		{[]string{"\xff\xfe", "\xfe\xff", kryo, "ab"}, nil, ""},
		{[]string{lz4(kryo), lz4("\x00"), lz4("\x09\x54")}, nil, ""},
		{[]string{lz4("\xff\xfe"), lz4("\xfe\xff"), lz4(kryo), lz4("ab")}, nil, ""},
	} {
		name := "queue-" + strconv.Itoa(i)
		q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Bytes(), delayed.WithoutTransfer()))
		for _, payload := range c.pending {
			te.Must(q.Offer(e.Ctx, []byte(payload), time.Hour))
		}
		for _, payload := range c.ready {
			te.OK(t, q.Ready().Put(e.Ctx, []byte(payload)))
		}
		te.OK(t, te.Must(admin.Open(e.Client, name)).Register(e.Ctx)) // so that Check need not watch the ready items
		var got string
		for _, finding := range te.Must(admin.Check(e.Ctx, e.Client, name)) {
			if finding.Topic == "codec" {
				_, got, _ = strings.Cut(finding.Problem, ": ")
			}
		}
		te.Equal(t, name, got, c.want)
	}
}

func TestCheckComparesTheRecordWithWhatIsInsideCompression(t *testing.T) {
	e := te.New(t)
	for recorded, want := range map[string]bool{"lz4+text": false, "lz4+kryo": true, "zstd+text": true, "text": true} {
		q := te.Must(delayed.Open(e.Ctx, e.Client, recorded, compat.Bytes(), delayed.WithoutTransfer()))
		te.Must(q.Offer(e.Ctx, te.Must(compress.LZ4(compat.String()).Encode("order-42")), time.Hour))
		te.OK(t, e.Redis.HSet(e.Ctx, "rdelay:queue:{"+recorded+"}", "name", recorded, "format", `{"codec":"`+recorded+`"}`).Err())
		found := slices.ContainsFunc(te.Must(admin.Check(e.Ctx, e.Client, recorded)), func(f admin.Finding) bool {
			return strings.HasPrefix(f.Problem, "the items are lz4+text, which contradicts")
		})
		te.Equal(t, recorded, found, want)
	}
}
