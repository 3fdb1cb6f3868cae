package compat_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
)

func TestJSONKeepsEveryDigitInAnAny(t *testing.T) {
	for number, want := range map[string]any{
		"1900000000000000123":    json.Number("1900000000000000123"),
		"-1900000000000000000":   json.Number("-1900000000000000000"),
		"9007199254740993":       json.Number("9007199254740993"),
		"0.12345678901234567891": json.Number("0.12345678901234567891"),
		"1e-400":                 json.Number("1e-400"),
		"9007199254740991":       9007199254740991.0,
		"0.30000000000000004":    0.30000000000000004,
		"1.50000000000000000":    1.5,
		"1e300":                  1e300,
	} {
		codectest.Decodes(t, compat.JSON[any](), number, want)
	}

	type envelope struct {
		Body  any
		Parts map[string][]any
		Next  *envelope
		Own   json.Number
	}
	const payload = `{"Body":1900000000000000123,"Parts":{"a":[1,{"b":2}]},"Next":{"Body":3,"Parts":null,"Next":null,"Own":0},"Own":4}`
	want := envelope{json.Number("1900000000000000123"), map[string][]any{"a": {1.0, map[string]any{"b": 2.0}}}, &envelope{Body: 3.0, Own: "0"}, "4"}
	codectest.Decodes(t, compat.JSON[envelope](), payload, want)
	codectest.Encodes(t, compat.JSON[envelope](), want, payload)
}

type invoiceLine struct {
	UnitPrice int32 `json:"unitPrice"`
}

type audited struct {
	CreatedBy string `json:"createdBy"`
}

type invoice struct {
	audited

	InvoiceID int64                    `json:"invoiceId"`
	IsPaid    bool                     `json:"isPaid"`
	Issuer    string                   `json:"issuer"`
	Lines     map[string][]invoiceLine `json:"lines"`

	_ struct{} `java:",skip=total"`
}

func TestNearMisses(t *testing.T) {
	for _, codec := range []compat.Codec[invoice]{compat.JSON[invoice](), jackson.New[invoice](jackson.WithPlainMapper())} {
		for payload, words := range map[string][]string{
			`{"issuer":"a","invoice_id":7}`:                  {`"invoice_id"`, "invoice.InvoiceID", "WithNaming(jackson.SnakeCase)"},
			`{"invoice-id":null,"issuer":"a"}`:               {"WithNaming(jackson.KebabCase)"},
			`{"issuer":"a","CREATED\u005fBY":"b"}`:           {"CreatedBy", "WithNaming(jackson.UpperSnakeCase)"},
			`{"issuer":"a","paid":true}`:                     {`"paid"`, `"isPaid"`, "tag"},
			`{"is_issuer":"a"}`:                              {`"issuer"`},
			`{"lines":{"a":[{"unit_price":1}]}}`:             {"invoiceLine.UnitPrice"},
			`{"number":7,"sum":1}`:                           {"no field for any", `"number"`},
			`{"issuer":"a","lines":{"a":[{"cost":1}]}}`:      {"invoiceLine", `"cost"`},
			`{"@type":"com.shop.Invoice","invoiceId":7}`:     {"fastjson2", `json:"@type"`},
			`{"@type":"com.shop.Invoice","invoiceId":7L}`:    {"fastjson2", "42L"},
			`{"issuer":"a \"1L,","tags":Set["a"],"more":{}}`: {"fastjson2"},
			`{"issuer":":1L,","invoiceId":}`:                 {"invalid character"},
		} {
			codectest.RefusesPayload(t, codec, payload, words...)
		}
		for payload, want := range map[string]int64{
			`{"invoiceId":7,"added":{"invoice_id":[8,"]}"]},"suer":1}`: 7,
			`{"paid":false,"invoiceId":7,"isPaid":false}`:              7,
			`{ "@type" : "paper" , "invoiceId" : 7 }`:                  7,
			`{"note":"\\","more":"\\\"}","invoiceId":7}`:               7,
			`{"total":5}`: 0,
			`{}`:          0,
		} {
			if got, err := codec.Decode([]byte(payload)); err != nil || got.InvoiceID != want {
				t.Errorf("%T decodes %s to %+v, %v", codec, payload, got, err)
			}
		}
	}
	// To encoding/json, another case is no miss.
	codectest.Decodes(t, compat.JSON[invoiceLine](), `{"UNITPRICE":1}`, invoiceLine{1})
	codectest.RefusesPayload(t, jackson.New[invoiceLine](jackson.WithPlainMapper()), `{"UnitPrice":1}`, "UpperCamelCase")
}

func TestJSONRefusesTimeTagsWithTheCodecThatFollowsThem(t *testing.T) {
	type reminder struct {
		Days []*time.Time `json:"days" java:",elem.layout=2006-01-02 15:04,elem.zone=GMT+8"`
	}
	codec := compat.InString(compat.String(), compat.JSON[[]reminder]())
	codectest.WantError(t, codec.(interface{ Validate() error }).Validate(), "reminder.Days", "jackson.WithPlainMapper()")
	codectest.RefusesValue(t, codec, nil, "ignores the tag option")

	advised := jackson.New[[]reminder](jackson.WithPlainMapper(), jackson.WithJavaTimeModule())
	codectest.Decodes(t, advised, `[{"days":["1970-01-01 08:01"]}]`, []reminder{{[]*time.Time{new(time.Unix(60, 0))}}})
}

func FuzzJSON(f *testing.F) {
	type anything struct {
		invoice

		Extra []any `json:"extra"`
	}
	f.Add([]byte(`{"extra":[1900000000000000123,{"a":"\""}],"lines":{"a":[{"unitPrice":1,"b":[]}]},"is_paid":true}`))
	codec := compat.JSON[*anything]()
	f.Fuzz(func(t *testing.T, payload []byte) {
		if _, err := codec.Decode(payload); err == nil && !json.Valid(payload) {
			t.Errorf("decoded %q", payload)
		}
	})
}
