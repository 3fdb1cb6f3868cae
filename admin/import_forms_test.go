package admin_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const sheet = `payload,at,key
café,2100-01-01 08:00:00,a
"{""to"":""ann,bob""}",2100-01-01T00:00:01Z,007
"two
lines",4102444802,
`

func zipped(text string) string {
	var file strings.Builder
	w := gzip.NewWriter(&file)
	te.Must(w.Write([]byte(text)))
	te.Must(0, w.Close())
	return file.String()
}

func withDelimiter(delimiter string) string {
	return strings.NewReplacer("ann,bob", "ann,bob", ",", delimiter).Replace(sheet)
}

func pendingRows(e *te.Env) (rows []string) {
	for _, item := range items(e, admin.StatePending) {
		rows = append(rows, fmt.Sprintf("%v %s %s", item.Time.Sub(farFuture), item.Key, item.Payload))
	}
	return rows
}

var sheetRows = []string{"0s a café", `1s 007 {"to":"ann,bob"}`, "2s  two\nlines"}

func TestASheetIsTheSameHoweverItIsSaved(t *testing.T) {
	for title, file := range map[string]string{
		"clean":            sheet,
		"semicolons":       withDelimiter(";"),
		"tabs":             withDelimiter("\t"),
		"padded":           withDelimiter(", "),
		"sep line":         "sep=;\n" + withDelimiter(";"),
		"BOM and CRLF":     "\uFEFF" + strings.NewReplacer("two\n", "two\n", "\n", "\r\n").Replace(sheet),
		"CR":               strings.ReplaceAll(sheet, "\n", "\r"),
		"title":            "Reminders, at last,,\n,,\n" + sheet,
		"empty rows":       strings.Replace(sheet, "a\n", "a\n\n,,\n", 1) + " , ,\n",
		"headers":          strings.Replace(sheet, "payload,at,key", `"PAYLOAD",Due At,Key `, 1),
		"no final newline": strings.TrimSpace(sheet),
		"UTF-16":           te.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(withDelimiter("\t"))),
		"gzip":             zipped(sheet),
	} {
		t.Run(title, func(t *testing.T) {
			e, options := te.New(t), admin.ImportOptions{Zone: shanghai, Warn: func(warning string) { t.Error(warning) }}
			te.Equal(t, "result", te.Must(load(e, file, options)), admin.Imported{Stored: 3})
			te.Equal(t, "items", pendingRows(e), sheetRows)
			te.Equal(t, "the clean file after it", te.Must(load(e, sheet, options)), admin.Imported{Earlier: 3})
		})
	}
}

func TestAScheduleMayBeAJSONArray(t *testing.T) {
	const array = "\uFEFF[\r\n" + `  {"payload": "café", "at": "2100-01-01 08:00:00", "key": "a"},
  {
    "payload": {"to": "ann,bob"}, "at": "2100-01-01T00:00:01Z", "key": "007"
  }, {"payload": "two\nlines", "at": 4102444802}
]
`
	e, options := te.New(t), admin.ImportOptions{Zone: shanghai}
	te.Must(load(e, array, options))
	te.Equal(t, "items", pendingRows(e), sheetRows)
	te.Equal(t, "compressed", te.Must(load(e, zipped(array), options)), admin.Imported{Earlier: 3})
}

func TestABadScheduleIsNamedBeforeAnythingIsWritten(t *testing.T) {
	e, item := te.New(t, rdelay.WithMaxPayload(100)), `{"payload":1,"in":"1h"}`
	for file, want := range map[string]string{
		sheet + "x,01/02/2027,\n":               `line 6: invalid argument: "01/02/2027" is not a time`,
		sheet + "x,4.10244E+12,\n":              "a spreadsheet has rounded",
		sheet + "x,y,2100-01-01,k\n":            `"k" has no header`,
		sheet + ",2100-01-01,k\n":               "no payload",
		sheet + "5\" disk,2100-01-01,\n":        "line 6",
		sheet + "\"open,2100-01-01,\n":          "line 6",
		sheet + "caf\xe9,2100-01-01,\n":         "not UTF-8",
		"payload,at,due\n":                      "mean the same",
		"text,when\nx,2100-01-01\n":             `"payload" and "at" or "in"`,
		"PK\x03\x04sheet":                       "save its sheet as CSV",
		zipped(sheet)[:len(zipped(sheet))-3]:    "damaged or cut off",
		"[" + item + ",{}]":                     "item 2",
		"[" + item:                              "ends before its array does",
		"[" + item + "," + item + ",]":          "not valid JSON",
		"[" + item + "][]":                      "goes on after its array",
		"[" + item + `,{"payload":1,"at2":""}]`: `unknown field "at2"`,
	} {
		te.Fails(t, te.ErrOf(load(e, file, admin.ImportOptions{})), rdelay.ErrInvalid, want)
	}
	huge := strings.Repeat("0", 1<<20)
	for _, file := range []string{sheet + `"` + huge, `[{"payload":"` + huge, zipped("{" + huge)} {
		te.Fails(t, te.ErrOf(load(e, file, admin.ImportOptions{})), rdelay.ErrTooLarge)
	}
	te.Equal(t, "keys", allKeys(e), nil)
}

func FuzzImport(f *testing.F) {
	for _, seed := range []string{sheet, withDelimiter("\t"), schedule, version2(), `[{"payload":1,"in":"PT1H"}]`, zipped(sheet)} {
		f.Add(seed)
	}
	e := te.New(f)
	f.Fuzz(func(t *testing.T, file string) {
		// No queue fits, so the file is only read.
		_, err := admin.Restore(t.Context(), e.Client, strings.NewReader(file), "none of them", admin.ImportOptions{})
		if err != nil && !errors.Is(err, rdelay.ErrTooLarge) {
			te.Fails(t, err, rdelay.ErrInvalid)
		}
	})
}
