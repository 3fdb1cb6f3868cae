package search

import (
	"slices"
	"strings"
	"testing"
)

func TestInValue(t *testing.T) {
	object := map[string]any{
		"@class": "com.shop.Order", "total": 2500.0, "id": int64(1<<53 + 1), "note": nil,
		"lines": []any{map[string]any{"coupon": int64(7)}},
	}
	for text, want := range map[string]bool{
		"2500": true, "2.5e3": true, "7.0": true, "9007199254740993": true, "coup": true, "shop.Order": true,
		"250": false, "07": false, "+7": false, "9007199254740992": false, "total": false, "null": false,
	} {
		if got := New(text).InValue(object); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestKryoClass(t *testing.T) {
	for payload, want := range map[string][2]string{
		"":                              {},
		"\x00":                          {},
		"\x01\x00":                      {},
		"\x09\x54":                      {"java.lang.Long", "\x54"},
		"\x01\x00com.shop.Ite\xed\x04b": {"com.shop.Item", "\x04b"},
		"\x01\x00\x85a.订单\x02":          {"a.订单", "\x02"},
	} {
		if class, rest := KryoClass([]byte(payload)); class != want[0] || string(rest) != want[1] {
			t.Errorf("%q: got %q and %q", payload, class, rest)
		}
	}
}

func TestKryoStrings(t *testing.T) {
	long := strings.Repeat("x", 40)
	for data, want := range map[string][]string{
		"\x04boo\xeb\x02pe\xee":                 {"book", "pen"},
		"\x02\xa9" + long + "\x00":              {long},
		"\x02\x83订单":                            {"订单"},
		"\x01\x01java.util.ArrayLis\xf4abc\xe4": {"abcd"},
		"\x02a\xe2\x04":                         nil, // as likely a number
	} {
		if got := KryoStrings([]byte(data)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", data, got)
		}
	}
}
