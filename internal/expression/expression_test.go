package expression

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

type object = map[string]any

var shanghai = time.FixedZone("", 8*3600)

// order has the types of compat.Decoded. Each of its times is 2027-01-05 09:00 in Shanghai.
var order = object{
	"id": int64(88123), "sku": "7", "paid": true, "note": nil, "ids": []any{int64(1), int64(2)}, "tags": []any{"a", "b"},
	"user": object{"@class": "com.shop.User", "id": int64(7), "roles": []any{object{"level": int64(1)}}},
	"byId": object{"7": "x"}, "mixed": []any{int64(1), "2", nil},
	"price": json.Number("19.90"), "ratio": 0.1, "snowflake": int64(1<<53 + 1),
	"amount": json.Number("1234567890.12345678901234"), "huge": json.Number("12345678901234567890123"), "bomb": json.Number("1e999999"),
	"items": []any{object{"price": json.Number("0.20"), "sku": "b"}, object{"price": json.Number("0.10"), "sku": "a"}}, "none": []any{},
	"instant": "2027-01-05T01:00:00Z", "zoned": "2027-01-05T02:00:00+01:00[Europe/Paris]", "local": "2027-01-05T09:00:00",
	"millis": int64(1799110800000), "seconds": json.Number("1799110800.000000000"),
	"parts": []any{int64(2027), int64(1), int64(5), int64(9), int64(0)},
	"day":   "2027-01-05", "clock": "09:00:00", "later": "2027-01-05T01:00:00.5Z", "ttl": "PT1H30M",
}

func holds(t *testing.T, source string) (bool, error) {
	t.Helper()
	e, err := Compile(source, shanghai)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return e.Holds(Variables{Value: order, Key: "k", Attempts: 2, Due: time.UnixMilli(1799110800000)})
}

// allHold also checks that the opposite of each line is false.
func allHold(t *testing.T, lines string) {
	t.Helper()
	for source := range strings.Lines(strings.TrimSpace(lines)) {
		yes, err := holds(t, source)
		if no, _ := holds(t, "!("+source+")"); !yes || no || err != nil {
			t.Errorf("%s: got %t and %v", strings.TrimSpace(source), yes, err)
		}
	}
}

func TestLikeTypesCompare(t *testing.T) {
	allHold(t, `
		value.id == 88123 && value.id != 7 && value.sku == "7" && value.paid == true && value.paid != false
		value.id in [7, 88123] && value.id not in [7, -7, 7.5] && value.id in [88123, "88123"] && 2 in value.ids && "c" not in value.tags
		value.note == nil && value.note != "7" && value.id != nil && value?.absent?.id != 7 && value.note not in [1] && 1 not in value.note
		value.ids == [1, 2] && value.ids != [1] && value.ids != [2, 1] && value.ids == 1..2 && split("a,b", ",") == value.tags
		value.user == {id: 7, roles: [{level: 1}]} && value.user != {id: 7} && {id: 7, more: 1} != {id: 7}
		"7" in value.byId && "8" not in value.byId && "id" in value
		string(value.id) == "88123" && int(value.sku) == 7 && (value.note ?? 0) == 0 && value.sku + "x" == "7x"
		1 < len(value.ids) + 0 < 3 && value.id % 2 == 1 && attempts ** 2 == 4 && value.ids[attempts - 1] == 2 && value.tags[0:attempts - 1] == ["a"]
		value.price in 1..20 && value.id not in 1..88122 && value.note not in 1..2 && "a" < value.tags[1]
		any(value.items, .sku == "a") && count(value.ids, # > 1) == 1 && filter(value.ids, # != 1)[0] == 2
		true || value.id == "7"
		let limit = 19.9; value.price <= limit`)
}

func TestUnlikeTypesAreAnErrorWithEveryOperatorAndAtAnyDepth(t *testing.T) {
	values := []string{"value.id", "value.price", "value.sku", "value.paid", "value.ids", "value.user"}
	literals := []string{`"88123"`, `"19.90"`, "7", `"true"`, `"1"`, "7"}
	for i, value := range values {
		for _, form := range []string{
			"A == B", "A != B", "B != A", "A < B", "A <= B", "A > B", "A >= B", "A in [B]", "B not in [A]", "[A] != [B]", "[A, 1] != [B]",
			"{a: [A]} != {a: [B], b: 1}", "all([A], # != B)", "none([{a: A}], .a == B)", "let a = A; a != B", "(A ?? B) != B",
			"(true ? A : B) != B", "first([A]) != B", "A + B != nil", "A not contains B", "A not startsWith B", "A not endsWith B",
		} {
			source := strings.NewReplacer("A", value, "B", literals[i]).Replace(form)
			if e, err := Compile(source, shanghai); err == nil {
				if got, err := e.Holds(Variables{Value: order}); err == nil {
					t.Errorf("%s is %t", source, got)
				}
			} else if !strings.Contains(err.Error(), "mismatched types") {
				t.Errorf("%s: %v", source, err)
			}
		}
	}
	for source, want := range map[string]string{
		`value.id != "88123"`:                             `the number 88123 cannot be compared with the text "88123"; text goes in quotes`,
		`value.paid != "true"`:                            `the boolean true cannot be compared with the text "true"`,
		`value.paid != 1`:                                 "with the number 1 (1:12)",
		`"1" not in value.ids`:                            "cannot be compared",
		`2 not in value.mixed`:                            "cannot be compared",
		`value.sku != value.id`:                           "cannot be compared",
		`value.sku != attempts`:                           "cannot be compared",
		`value.id != key`:                                 "cannot be compared",
		`value.sku not in 1..5`:                           "cannot be compared",
		`value.user != {id: 8, roles: [{level: "1"}]}`:    "cannot be compared",
		`value.note > 1`:                                  "nil cannot be compared",
		`7 not in value.byId`:                             "the keys of an object are text",
		`"7" not in value.sku`:                            "use contains",
		`value.price not matches "9"`:                     "json.Number",
		`value.id != date("2027-01-05")`:                  "the number 88123 is not a time",
		`value.sku != date("2027-01-05")`:                 `"7" is not a time`,
		`value.id != duration("1h")`:                      "is not a duration",
		`value.id + duration("1h") != nil`:                "is not a time",
		`max(value.amount, 1) > 1`:                        "too many digits",
		`value.id / 0 > 1`:                                "division by zero",
		`value.bomb * 2 > 1`:                              "out of range",
		`reduce(1..40, #acc * #acc, value.amount) != nil`: "out of range",
	} {
		if got, err := holds(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %t and %v, want an error with %q", source, got, err, want)
		}
	}
}

func TestDecimalsAreExact(t *testing.T) {
	allHold(t, `
		value.price == 19.9 && value.price == 19.90 && value.price > 19 && value.price < 19.900000000000000001 && string(value.price) == "19.90"
		value.amount > 100 && value.amount == 1_234_567_890.12345678901234 && value.amount != 1234567890.12345678901235
		"订单" != key && value.amount < 1234567890.12345678901235 && -value.amount < -1234567890.12345678901233
		value.huge == 12345678901234567890123.0 && value.huge - 1 != value.huge && value.bomb > 1
		value.snowflake == 9007199254740993 && value.snowflake != 9007199254740992 && value.snowflake > 9007199254740992.0
		value.snowflake * 4096 > value.snowflake && value.ratio == .1 && value.ratio + 0.2 == 0.3 && value.price * 3 == 59.7
		sum(value.items, .price) == 0.3 && sum(value.ids) == 3 && sum(value.none) == 0 && value.price / 2 == 9.95 && round(value.price / 3) == 7
		floor(value.amount) == 1234567890 && ceil(value.price) == 20 && round(-value.price) == -20 && int(-value.price) == -19 && floor(-value.price) == -20
		abs(-value.amount) == value.amount && float(value.amount) > 1e9 && type(value.price) == "float" && abs(-1) == 1
		max(value.price, 5) == 19.9 && min(map(value.items, .price)) == 0.1 && sortBy(value.items, .price)[0].sku == "a" && mean(value.price, 0.1) == 10`)
}

func TestTimesInAPayloadCompareWithDates(t *testing.T) {
	for name := range strings.FieldsSeq("instant zoned local millis seconds parts") {
		allHold(t, strings.ReplaceAll(`
			X == date("2027-01-05 09:00") && X == due && X > date("2027-01-05") && date("2027-01-06") > X && X != date("2027-01-05T09:00:00Z")
			X in [date("2027-01-05T01:00:00Z")] && date(X).Year() == 2027
			X + duration("1h") == date("2027-01-05 10:00") && date("2027-01-06") - X == duration("15h") && due + value.ttl > X`, "X", "value."+name))
	}
	allHold(t, `
		value.day == date("2027-01-05") && value.clock < date("09:30:00") && date("05/01/2027", "02/01/2006") == value.day
		value.instant < value.later && value.instant == value.zoned && value.later - value.instant == duration("500ms")
		value.ttl == duration("90m") && value.ttl < 2 * duration("1h") && now() - duration("1h") * 1.5 < now()`)
}

func TestABadExpressionIsRefusedAtOnce(t *testing.T) {
	for source, want := range map[string]string{
		`attempts > "2"`:                        "mismatched types",
		"attempts + 1":                          "expected bool",
		`due > date("01/02/2027")`:              "some countries",
		`due > date("2027010509")`:              "ambiguous",
		"value.huge == 12345678901234567890123": "write .0 after it",
		strings.Repeat("(", 1<<20):              "the limit is 4096",
	} {
		if _, err := Compile(source, shanghai); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", source, err, want)
		}
	}
}

func TestMisspeltFieldsAreFoundAtAnyDepth(t *testing.T) {
	for source, want := range map[string]string{
		`value.knid != "x" && value.user.ID != 1`:                   "value.knid value.user.ID",
		`any(value.items, .skuu != "a")`:                            "value.items[].skuu",
		`value.items[0].skuu != "a"`:                                "value.items[].skuu",
		`all(filter(value.items, .sku != "a"), .cost == nil)`:       "value.items[].cost",
		`any(value.items, all(value.user.roles, .lvl != 1))`:        "value.user.roles[].lvl",
		`let u = value.user; u.name != "x"`:                         "value.user.name",
		`value?.user.name != "x"`:                                   "value.user.name",
		`value?.absent == nil && all(value.none, .x > 1)`:           "",
		`any(value.items, #?.note == nil) && value.byId[key] != ""`: "",
	} {
		e := te.Must(Compile(source, shanghai))
		te.Must(e.Holds(Variables{Value: order}))
		te.Equal(t, source, strings.Join(e.UnknownFields(), " "), want)
	}
}

func BenchmarkHolds(b *testing.B) {
	for _, source := range []string{"value.id == 7", `value.sku == "x"`, "value.price > 100", `value.instant > date("2027-01-05")`, "value.price * 3 > 100"} {
		b.Run(source, func(b *testing.B) {
			for e := te.Must(Compile(source, shanghai)); b.Loop(); {
				te.Must(e.Holds(Variables{Value: order}))
			}
		})
	}
}
