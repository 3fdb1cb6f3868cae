package delayed_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// Users keep IDs in databases, so these texts must find these entries for ever.
func TestIDTextVersion1(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	for _, c := range []struct {
		text, tag string
		due       int64
	}{
		{"1767225600000-0701020304050607", "\x07\x01\x02\x03\x04\x05\x06\x07", 1767225600000},
		{"0-ff00ff00ff00ff00", "\xff\x00\xff\x00\xff\x00\xff\x00", 0},
		{"9007199254740992-086162636465666768", "\x08abcdefgh", 1 << 53},
	} {
		plant(e, float64(c.due), entry(c.tag, c.text))
		id := te.Must(delayed.ParseID(c.text))
		item := te.Found(q.Lookup(e.Ctx, id))
		te.Equal(t, "value", item.Value, c.text)
		te.Equal(t, "text", item.ID.String(), c.text)
		te.Equal(t, "same ID", item.ID == id, true)
		te.Equal(t, "due", id.Due().UnixMilli(), c.due)
	}
}

func TestMalformedIDs(t *testing.T) {
	for _, text := range []string{
		"", "-", "order-42", "1767225600000", "1767225600000-", "-0701020304050607", "-1-0701020304050607",
		"+1-0701020304050607", "1.5-0701020304050607", "9007199254740993-0701020304050607",
		"1-07010203040506", "1-070102030405060708", "1-07010203040506zz", "1-0701020304050607\n",
		strings.Repeat("9", 1<<20),
	} {
		err := te.ErrOf(delayed.ParseID(text))
		te.Fails(t, err, rdelay.ErrInvalid, "is not an ID")
		te.Equal(t, "the error is short", len(err.Error()) < 200, true)
	}
}

func TestIDInJSON(t *testing.T) {
	const text = `["5-0701020304050607",""]`
	var ids []delayed.ID
	te.OK(t, json.Unmarshal([]byte(text), &ids))
	te.Equal(t, "empty text is zero", ids[1].IsZero() && ids[1].Due().IsZero(), true)
	te.Equal(t, "round trip", string(te.Must(json.Marshal(ids))), text)
	te.Fails(t, json.Unmarshal([]byte(`["5"]`), &ids), rdelay.ErrInvalid)
}
