package corpus

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Groups of setups.
const (
	streams    = " marshalling serialization "
	msgpacks   = " msgpack msgpack-4.2 "
	stock2     = msgpacks + " jackson jackson-4.2 jackson-iso "
	stock      = msgpacks + stockJSON
	stockJSON  = " jackson jackson-4.2 jackson-iso jackson3 "
	classless  = " typed typed3 "
	noJavaTime = msgpacks + " jackson jackson-4.2 typed "
	numbered   = streams + msgpacks + " kryo jackson jackson-4.2 typed typed-property " // write a Date as a number
)

var (
	noon = time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	id   = uuid.MustParse("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
	book = item{SKU: "book", Count: 2}
	euro = money{Cents: 1990, Currency: "EUR"}
	spot = point{Y: 1, X: -2, Weight: new(int64(3)), Tags: []string{"a", "bc"}, Price: &euro, Item: &book, Scores: map[string]int64{"k": 4}}

	someContainers = containers{
		Strings: []*string{new("a"), new("bc")}, Longs: []int64{1}, Items: []*item{&book}, Nested: [][]string{{"x"}, {}, {"y", "z"}},
		Blobs: [][]byte{{1}, {}}, Prices: []*money{&euro}, Tags: []string{"t"}, IDs: map[int64]struct{}{7: {}},
		Labels: map[string]*string{"k": new("v")}, ByID: map[int64]*item{-1: &book}, Groups: map[string][]*int64{"g": {new(int64(1))}},
		Members: map[uuid.UUID][]int32{id: {5}},
	}
)

// Shapes lists every shape.
var Shapes = slices.Concat(outermost, objects, jdkShapes)

var outermost = []*Shape{
	shape("string", traits{also: "string"}, edgeStrings()...),
	shape("bytes", traits{also: "bytes", refused: stockJSON},
		[]byte{}, []byte{0, 0xff}, make([]byte, 127), make([]byte, 255), make([]byte, 256), make([]byte, 257), make([]byte, 1<<16), make([]byte, 1<<16+1)),
	shape[int64]("int64", traits{also: "long", refused: "jackson3"},
		0, 25, -1, -33, 127, 128, 1<<16, 1<<31, -1<<31-1, 1<<32, 1<<55, 1<<56, math.MaxInt64, math.MinInt64),
	shape[int32]("int32", traits{also: "integer"}, 0, 63, 64, -65, -129, 256, -32769, math.MaxInt32, math.MinInt32),
	shape[int16]("int16", traits{refused: stock}, math.MinInt16),
	shape[int8]("int8", traits{refused: stock}, math.MinInt8),
	shape[uint16]("character", traits{refused: stock}, 'é'),
	shape("bool", traits{}, true, false),
	shape[float32]("float32", traits{refused: stock}, 1.1, 1e7, 1e-3, 9.999e-4, math.MaxFloat32, math.SmallestNonzeroFloat32),
	shape("float64", traits{also: "double"},
		0, math.Copysign(0, -1), 1, 0.1, 100, 9999999, 1e7, 1e-3, 9.99e-4, 1.0/3, 1e100, -1.5e-10, math.MaxFloat64, math.SmallestNonzeroFloat64),
	shape("nonFinite", traits{only: "double kryo typed" + streams + msgpacks, fixed: true}, math.NaN(), math.Inf(1), math.Inf(-1)),
	shape("date", traits{}, noon),
	shape("instant", traits{tag: "instant", refused: stock + "typed"}, noon),
	shape("uuid", traits{refused: "jackson jackson-iso msgpack"}, id, uuid.Nil),
	shape[json.Number]("decimal", traits{}, "19.95"),
	shape[timeUnit]("unit", traits{refused: stock}, "SECONDS"),
	shape("list", traits{}, []string{"a", "bc"}, []string{}, slices.Repeat([]string{""}, 62), slices.Repeat([]string{""}, 63), slices.Repeat([]string{""}, 1<<13)),
	shape("set", traits{tag: "set", lossy: classless}, []int64{5}),
	shape("map", traits{lossy: classless}, map[string]int64{"a": 1}, map[string]int64{}, map[string]int64{"@class": 1}),
	shape("longKeys", traits{refused: stock, lossy: classless + "typed-property typed-wrapper"}, map[int64]string{1: "a"}),
	shape("stringArray", traits{tag: "array", refused: stock}, []string{"a"}),
	shape("itemArray", traits{differs: "serialization", tag: "array"}, []item{book}),
	shape("money", traits{refused: stock}, euro),
	shape("point", traits{refused: stock + "marshalling"}, spot),
	shape[event]("event", traits{refused: classless}, shipped{eventBase{1}, "DHL"}, &refunded{eventBase{2}, 500}),
	shape[any]("scalar", traits{only: "kryo" + streams + stock2, fixed: true}, "text", int64(1), int32(1), nil),
	shape[any]("anything", traits{only: "kryo" + streams + stock, fixed: true}, true, 1.5, noon, book, []any{"a", int64(1)}, map[string]any{"k": euro}),
}

var objects = []*Shape{
	shape("order", traits{}, order{
		OrderID: 42, Customer: "Ada", Coupon: new(""), Quantity: 3, ParentID: new(int64(7)), Total: 19.9, Paid: true,
		Status: "PAID", CreatedAt: noon, Items: []item{book, {SKU: "pen", Count: 1}},
	}, order{}),
	shape("primitives", traits{},
		primitives{true, math.MaxInt8, math.MaxInt16, math.MaxUint16, math.MaxInt32, math.MaxInt64, float32(math.Inf(1)), math.NaN()},
		primitives{false, math.MinInt8, math.MinInt16, 0, math.MinInt32, math.MinInt64, float32(math.NaN()), math.Inf(-1)}),
	shape("boxes", traits{}, boxes{}, boxes{
		new(false), new(int8(-1)), new(int16(2)), new(uint16('"')), new(int32(4)), new(int64(5)), new(float32(0.5)), new(math.NaN()), new("🙂"), []byte{1}, &id,
	}),
	shape("names", traits{only: stock + classless, fixed: true}, names{1, 2, 3, 4, 5, 6, 7, true, true, 0}),
	shape("names", traits{only: "kryo" + streams, fixed: true}, names{1, 2, 3, 4, 5, 6, 7, true, false, 0}),
	shape("shadow", traits{only: "kryo" + streams}, shadow{base{1, "k"}, 2}),
	shape("shadow", traits{only: stock + classless, fixed: true}, shadow{base{0, "k"}, 2}),
	shape("times", traits{refused: noJavaTime, lossy: "typed3"}, times{}, times{
		At: noon.Add(1), Day: noon.Truncate(24 * time.Hour), Local: new(noon.Add(120 * time.Millisecond)), BoxedDay: time.Unix(0, 0).UTC(),
		History: []time.Time{time.Unix(0, 0).UTC(), time.Unix(-5, 0).UTC(), noon, noon.Add(time.Microsecond), noon.Add(100 * time.Millisecond), {}},
	}, times{Local: &noon}, times{Local: new(noon.Add(time.Minute))}, times{Local: new(noon.Add(time.Second))}, times{Local: &time.Time{}}),
	shape("farTimes", traits{only: "kryo" + streams, fixed: true}, times{
		At:    time.Unix(-31557014167219200, 1).UTC(),
		Day:   time.Date(-999_999_999, 1, 1, 0, 0, 0, 0, time.UTC),
		Local: new(time.Date(999_999_999, 12, 31, 23, 59, 59, 999_999_999, time.UTC)),
	}),
	shape("dates", traits{lossy: "typed-wrapper"}, dates{}, dates{noon.Add(time.Millisecond), new(time.UnixMilli(-1).UTC()), noon}),
	shape("farDates", traits{only: numbered, fixed: true}, dates{Created: time.UnixMilli(math.MaxInt64).UTC(), Updated: new(time.UnixMilli(math.MinInt64).UTC())}),
	shape("formatted", traits{refused: noJavaTime}, formatted{noon, noon.Truncate(24 * time.Hour), noon.Add(time.Millisecond)}),
	shape("amounts", traits{}, amounts{}, amounts{"0", []json.Number{"-0.01", "127", "128", "-128", "-129", "9223372036854775808", ""}}),
	shape("oddAmounts", traits{lossy: stock2 + "typed typed-property typed-wrapper", fixed: true},
		amounts{"19.90", []json.Number{"0.00", "1E+3", "0E+2", "1E-7", "1.5E+30"}}),
	shape("hugeAmounts", traits{only: "kryo jackson jackson3 typed" + streams, fixed: true}, amounts{Price: "-123456789012345678901234567890.1234567890"}),
	shape("enums", traits{}, enums{}, enums{
		"CLOSED", new(timeUnit("DAYS")), 3, []status{"NEW", ""}, []*priority{new(priority(0)), new(priority(1)), nil},
		map[status]int32{"CLOSED": 1, "NEW": 2, "PAID": 3},
	}),
	shape("containers", traits{}, someContainers, containers{}, containers{
		Strings: []*string{nil, new("")}, Longs: []int64{}, Items: []*item{nil, nil}, Nested: [][]string{nil, {"a"}}, Blobs: [][]byte{nil, {1}},
		Prices: []*money{nil}, Tags: []string{}, IDs: map[int64]struct{}{}, Labels: map[string]*string{},
	}),
	shape("nullEntries", traits{lossy: stock + "typed typed-property typed-wrapper", fixed: true},
		containers{Labels: map[string]*string{"k": nil}, ByID: map[int64]*item{1: nil}}),
	shape("unordered", traits{unordered: true, fixed: true}, containers{
		IDs: map[int64]struct{}{-3: {}, 1: {}, 16: {}}, Labels: map[string]*string{"one": new("1"), "two": new("2"), "three": new("3")},
	}),
	shape("concrete", traits{}, concrete{
		ArrayList: []string{"a"}, LinkedList: []int64{1, 2}, LinkedSet: []string{"z", "a"}, TreeSet: map[string]struct{}{"b": {}, "a": {}},
		HashMap: map[string]int32{"h": 1}, LinkedMap: map[string]item{"l": book}, Concurrent: map[string]string{"c": "d"},
		TreeMap: map[string]int64{"\uffff": 1, "🙂": 2, "Z": 3, "a": 4, "": 5}, ByUUID: map[uuid.UUID]int16{id: 1, uuid.Nil: 2},
		ByNumber: map[int32]string{10: "a", 9: "b", -1: "c"},
	}, concrete{TreeSet: map[string]struct{}{}, TreeMap: map[string]int64{}}),
	shape("arrays", traits{differs: "serialization"}, arrayFields{}, arrayFields{
		[]bool{true}, []int16{-1}, []int32{1, -1}, []int64{1 << 40}, []float32{0.5}, []float64{}, []*string{new("a"), nil}, []*int64{new(int64(1)), nil},
		[]*item{&book, nil}, []*money{&euro, nil}, []status{"NEW", ""}, []uuid.UUID{id}, [][]int32{{1}, nil}, [][]byte{{1}}, [][]int64{{1}, nil},
	}),
	shape("finals", traits{refused: "marshalling"}, finals{}, finals{euro, &spot, []point{spot, {}}}),
	shape("loose", traits{except: "marshalling", lossy: classless}, loose{}, loose{
		Anything: spot, Text: "text", Number: 5, Price: &euro, Strings: []string{"a"}, Longs: []*int64{new(int64(1)), nil},
		Mixed:  []any{nil, "s", true, int8(1), int16(2), uint16('c'), int32(3), int64(4), float32(0.5), 1.5, math.NaN(), []byte{1}, json.Number("1.5"), id, noon},
		Extras: map[string]any{"k": []any{status("NEW"), priority(1), book, &refunded{}, map[string]any{}}}, Args: []any{"a", int64(1), nil},
	}),
	shape("envelope", traits{refused: classless}, envelope{}, envelope{shipped{eventBase{1}, "DHL"}, []event{&refunded{}, nil, shipped{}}}),
	shape("stringTask", traits{}, task[string]{"job", []string{"a"}, map[string]string{"k": "v"}, &box[string]{"b"}, 30, "MINUTES"}),
	shape("itemTask", traits{lossy: classless}, task[item]{Payload: book, History: []item{book}}),
	shape("listTask", traits{lossy: classless}, task[[]int64]{Payload: []int64{1}}),
	shape("longTask", traits{}, longTask{task[int64]{Payload: 1, History: []int64{2}, Box: &box[int64]{3}}}),
	shape("boundListTask", traits{}, listTask{task[[]string]{Payload: []string{"a"}, History: [][]string{{"b"}}}}),
	shape("retriedTask", traits{lossy: classless}, retriedTask[int64]{task[int64]{Payload: 1}, 2}),
	shape("generics", traits{refused: "marshalling", differs: "serialization"}, generics{
		Text: &task[string]{Payload: "a", Box: &box[string]{"b"}}, Number: &task[int64]{Payload: 1}, List: &task[[]string]{Payload: []string{"c"}},
		Boxes: []box[string]{{"d"}}, Named: map[string]box[int64]{"e": {2}}, Array: []box[string]{{"f"}},
	}),
	shape("node", traits{}, node{1, &node{Value: 2}, []node{{Value: 3}}}, chain(100)),
	shape("blanks", traits{}, blanks{[]*blank{{}, {}}}, blanks{make([]*blank, 1000)}),
}

// edgeStrings has the lengths at which some format changes its header, and the
// characters that some format treats apart.
func edgeStrings() []string {
	edges := []string{"", "a", "ab", "\x00", "a\x00b", "é", "\u07ff\u0800", "订单", "🙂", "a🙂\uffff\ufffd", "\"\\/<>&\b\f\n\r\t\x1f\x7f\u2028"}
	for _, n := range []int{31, 32, 33, 62, 63, 255, 256, 257, 1<<13 - 2, 1<<13 - 1, 1<<16 - 1, 1 << 16, 1<<16 + 1} {
		edges = append(edges, strings.Repeat("x", n))
	}
	return append(edges, strings.Repeat("é", 16), strings.Repeat("🙂", 128), strings.Repeat("订", 30_000), "x"+strings.Repeat("🙂", 400))
}

// chain returns nodes nested to the given depth.
func chain(depth int) node {
	n := node{}
	for range depth - 1 {
		n = node{Next: new(n)}
	}
	return n
}
