package proof

import (
	"encoding/json"
	"testing"
)

func TestCompare(t *testing.T) {
	type object = map[string]any
	n := func(text string) json.Number { return json.Number(text) }
	long := func(text string) Classed { return Classed{"java.lang.Long", true, n(text)} }
	for name, c := range map[string]struct {
		java, golang any
		want         Severity
	}{
		"another list class":   {Classed{"java.util.Vector", true, []any{"a"}}, Classed{"java.util.ArrayList", true, []any{"a"}}, 0},
		"a set's order":        {[]any{long("2"), long("1")}, []any{long("1"), long("2")}, 0},
		"null and none":        {object{"a": nil}, object{}, Cosmetic},
		"none and zero":        {object{}, object{"a": ""}, Cosmetic},
		"a long as text":       {"1900000000000000123", n("1900000000000000123"), Cosmetic},
		"an exponent":          {n("1.0E7"), n("10000000"), Cosmetic},
		"a field left out":     {object{"a": "b"}, object{}, Dropped},
		"a date as a number":   {"2027-01-05T09:00:00Z", n("1799139600000"), Respelled},
		"a date as text":       {n("1799139600000"), "2027-01-05 09:00:00", Breaking},
		"a rounded long":       {n("1900000000000000123"), n("1900000000000000000"), Breaking},
		"a long as a double":   {n("1900000000000000123"), n("1.9E18"), Breaking},
		"millis and seconds":   {n("1799139600000"), n("1799139600000.000000000"), Breaking},
		"a lost class":         {object{"id": long("1")}, object{"id": n("1")}, Breaking},
		"a class elsewhere":    {Classed{"a.B", true, object{}}, Classed{"a.B", false, object{}}, Breaking},
		"a lost element":       {[]any{"a", "a"}, []any{"a"}, Breaking},
		"another element":      {[]any{"a", "b"}, []any{"c", "a"}, Breaking},
		"an object for a text": {object{}, "a", Breaking},
	} {
		if got := Worst(Compare(c.java, c.golang)); got.Severity != c.want {
			t.Errorf("%s: got severity %d, want %d: %v", name, got.Severity, c.want, got)
		}
	}
	got := Worst(Compare(object{"items": []any{object{"id": long("1")}}}, object{"items": []any{object{"id": n("1")}}})).Error()
	if want := `at items[0].id: Java writes ["java.lang.Long",1], and Go would write 1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
