package queuefile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// read returns each item as "state day key payload", and then the warnings.
func read(e *te.Env, file string) (rows []string, err error) {
	var warnings []string
	options := queuefile.Options{Zone: time.UTC, Warn: func(warning string) { warnings = append(warnings, warning) }}
	_, err = queuefile.Read(e.Ctx, strings.NewReader(file), te.Must(handle.Attach(e.Client, "q")), options, func(item queuefile.Item) error {
		if item.State == "pending" {
			item.Body = te.Must(compat.ParseEntry(item.Body)).Payload
		}
		rows = append(rows, fmt.Sprintf("%s %s %s %s", item.State, item.Time.Time().UTC().Format(time.DateOnly), item.Key, item.Body))
		return nil
	})
	return append(rows, warnings...), err
}

const (
	csvHeader = "at,key,payload\n"
	tsvHeader = "at\tkey\tpayload\n"
)

func TestACellKeepsItsBytes(t *testing.T) {
	e := te.New(t)
	for file, want := range map[string]string{
		csvHeader + "2090-01-05, k\u00a0, order-42 \u200b":             "k order-42",
		csvHeader + "5 Jan 2090,1829120000000000042,1e18":              "1829120000000000042 1e18",
		csvHeader + "05.01.2090,k,\"a\r\nb\"\n":                        "k a\r\nb",
		csvHeader + "\n\n2090-01-05,\"k\nl\",\"a\r\n\"\"b\"\"\"":       "k\nl a\r\n\"b\"",
		"at,key,payload\r\n2090-01-05,k,\"a\nb\"\r\n":                  "k a\nb",
		"at, key, payload\n2090-01-05,  \"k\",  \"a, b\"":              "k a, b",
		"at,key,payload,note\r\n2090-01-05,k,a,\" x\r\n1.2E+18\"\r\n":  "k a",
		tsvHeader + "2090-01-05\tk\t\"\"\"order-42\"\"\"":              `k "order-42"`,
		tsvHeader + "2090-01-05\tk\t\"Hello, Ann\"\n":                  "k Hello, Ann",
		tsvHeader + "2090-01-05\tk\t{\"a\":\"b\"}":                     `k {"a":"b"}`,
		tsvHeader + "2090-01-05\t\"a\" or \"b\"\t\"c\" and \"d\"\r\n":  `"a" or "b" "c" and "d"`,
		"\"at\"\t\"key\"\t\"payload\"\n2090-01-05\t\"k\"\t\"order-1\"": "k order-1",
	} {
		te.Equal(t, file, te.Must(read(e, file))[0], "pending 2090-01-05 "+want)
	}
}

func TestACellInDoubtIsRefusedWithItsCure(t *testing.T) {
	e := te.New(t)
	for file, want := range map[string]string{
		csvHeader + "2090-01-05,k,1.82912E+18":                 "format the column as text",
		csvHeader + "2090-01-05,\"1,82912E+18\",a":             "has rounded",
		csvHeader + "2090-01-05,-2e+18,a":                      "has rounded",
		csvHeader + "2090-01-05,k,\" a\"":                      "spaces around it",
		"at,key,payload\r\n2090-01-05,k,\"a\r\nb\"\r\n":        "end the rows with LF alone to keep it",
		tsvHeader + "2090-01-05\tk\t\"order-42\"":              `write """order-42""" to keep them`,
		tsvHeader + "2090-01-05\t\"k\" x\t\"a\"":               "takes in later ones",
		tsvHeader + "2090-01-05\tk\t\"a\n2090-01-05\tl\tb\"\n": "takes in later ones",
	} {
		te.Fails(t, te.ErrOf(read(e, file)), rdelay.ErrInvalid, "line 2", want)
	}
}

func TestOnlyAColumnThatResemblesTheKeyIsRefused(t *testing.T) {
	e := te.New(t)
	for _, name := range []string{"kee", "kye", "Keys", "ky", "order_key", "Key (optional)", "offerKey"} {
		te.Fails(t, te.ErrOf(read(e, "at,payload,"+name+"\n")), rdelay.ErrInvalid, `looks like "key"`)
		te.Equal(t, "warnings beside a key", len(te.Must(read(e, "at,payload,key,"+name+"\n"))), 1)
	}
	te.Equal(t, "others", te.Must(read(e, "at,payload,day,turkey\n2090-01-05,a,b,c")), []string{
		"pending 2090-01-05  a", `line 1: the columns ["day" "turkey"] are ignored; a schedule has payload or payload_base64, at or in, and key`,
	})
}

func TestAListingIsReadByItsBytes(t *testing.T) {
	const header = "state,id,time,key,attempts,error,codec,payload,payload_base64\n"
	e := te.New(t)
	te.Equal(t, "rows", te.Must(read(e, header+`pending,4102444800000-07000000000000a1,2090-01-05T00:00:00.000Z,'=k,0,,text,'-1,LTE=
ready,,,,0,,kryo,ab,A2Hi
dead,5f0c.3,2026-01-01T00:00:00.000Z,,3,no stock,text,"""""",
`)), []string{
		"pending 2090-01-05 =k -1", "ready 1970-01-01  \x03a\xe2", "dead 2026-01-01  ",
		"line 3: the bytes of payload_base64 are imported; the column payload only shows them",
	})
	for row, want := range map[string]string{
		"pending,,2090-01-05,,0,,text,edited,YQ==":     "is not what payload_base64 holds",
		"pending,,2090-01-05,,0,,kryo,typed by hand,":  "is not what payload_base64 holds",
		"pending,,2090-01-05,1.8E+18,0,,text,a,YQ==":   "has rounded",
		"set-aside,ab,2090-01-05,,0,,text,a,YQ==":      "use rdelay export",
		"retrying,5f0c.3,2090-01-05,,two,,text,a,YQ==": "not a number of attempts",
	} {
		te.Fails(t, te.ErrOf(read(e, header+row)), rdelay.ErrInvalid, want)
	}
}
