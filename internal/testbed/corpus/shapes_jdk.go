package corpus

import (
	"math"
	"math/big"
	"time"
	_ "time/tzdata" // the machine may have no zones

	"github.com/rdelay/rdelay/compat"
)

const (
	withJavaTime = " jackson-iso jackson3 typed3 typed-property typed-wrapper "
	jacksons     = stock + classless + " typed-property typed-wrapper "
)

var (
	paris, _ = time.LoadLocation("Europe/Paris")
	india    = time.FixedZone("", 5*60*60+30*60)

	someEntries = map[string]any{"id": int64(1) << 40, "name": "Ada"}
)

func clock(hour, minute, second, nano int) time.Time {
	return time.Date(0, 1, 1, hour, minute, second, nano, time.UTC)
}

var jdkShapes = []*Shape{
	shape[compat.ClassName]("className", traits{refused: stock, fixed: true}, "com.shop.Item", "long", "java.lang.Long", "[[I"),
	shape("bigInteger", traits{}, big.NewInt(math.MaxInt64), big.NewInt(-129)),
	shape("duration", traits{refused: stock + "typed"}, 90*time.Second),
	shape("zoned", traits{tag: "zoneddatetime", refused: stock + "typed", lossy: "typed-property", javaLossy: withJavaTime}, noon.In(paris)),
	shape("enumSet", traits{tag: "enumset", only: "kryo jackson msgpack" + streams, fixed: true}, []status{"NEW", "CLOSED"}),
	shape("view", traits{tag: "unmodifiable", only: "kryo" + streams, embedded: true}, []string{"a", "bc"}),

	shape("jdkValues", traits{lossy: classless}, jdkValues{}, jdkValues{
		Type: "com.shop.Item", Big: big.NewInt(0), Unit: compat.Days, Letters: []uint16{'a', 'é', 0xd83d, 0xde42}, Boxed: big.NewInt(17),
		Types: []compat.ClassName{"int", "java.lang.Integer", "java.lang.String", "", "java.lang.Object", "[B", "[Ljava.lang.String;", "com.shop.JdkValues", "int"},
		Bigs:  []*big.Int{big.NewInt(0), nil, big.NewInt(-1), big.NewInt(128), big.NewInt(-128), big.NewInt(math.MinInt64)},
	}),
	// Go cannot describe a class that it has no struct for, so it only names it.
	shape("otherClass", traits{only: "kryo" + streams, differs: streams, fixed: true}, jdkValues{Types: []compat.ClassName{"com.shop.Order", "java.util.Locale"}}),
	shape("hugeIntegers", traits{only: "kryo jackson jackson3 typed" + streams, fixed: true},
		jdkValues{Big: new(big.Int).Lsh(big.NewInt(-1), 200), Bigs: []*big.Int{new(big.Int).Lsh(big.NewInt(1), 63)}}),
	shape("clocks", traits{refused: noJavaTime, lossy: "typed-property", javaLossy: withJavaTime}, clocks{}, clocks{
		Timeout: 90*time.Minute + time.Millisecond,
		Pauses:  []*time.Duration{new(time.Duration(0)), nil, new(time.Duration(0)), new(time.Nanosecond), new(-time.Hour), new(time.Duration(math.MaxInt64))},
		Opens:   clock(0, 0, 0, 0), Hours: []time.Time{clock(0, 0, 0, 0), clock(9, 30, 0, 0), clock(9, 30, 15, 0), clock(23, 59, 59, 120e6), {}},
		Offset: noon.Add(time.Microsecond).In(india), Zoned: noon.In(paris),
		Meetings: []time.Time{noon, noon.In(india), noon.AddDate(0, 5, 0).In(paris), noon.In(time.FixedZone("", -44*60-30))},
	}),
	shape("negativeDurations", traits{only: "kryo jackson3" + streams, fixed: true},
		clocks{Timeout: -1500 * time.Millisecond, Pauses: []*time.Duration{new(time.Duration(math.MinInt64)), new(-time.Nanosecond)}}),
	shape("enumSets", traits{fixed: true}, enumSets{}, enumSets{
		Statuses: map[status]struct{}{"CLOSED": {}, "NEW": {}}, Priorities: []priority{1, 2}, Wide: map[wide]struct{}{0: {}, 64: {}},
		Each: [][]status{{"PAID"}, nil},
	}),
	// Jackson names Object as the values' class, so a small Long comes back as an Integer.
	shape("enumMaps", traits{embedded: true, fixed: true, javaLossy: "jackson3 typed-property typed-wrapper"},
		enumMaps{map[status]int64{"CLOSED": 1, "NEW": 1 << 40}, map[compat.TimeUnit]*item{compat.Hours: &book}}, enumMaps{}),
	// On Java 17, Jackson cannot find the class of an empty one to name it.
	shape("emptyEnumSets", traits{only: "kryo typed" + streams}, enumSets{Statuses: map[status]struct{}{}, Priorities: []priority{}, Each: [][]status{{}}}),
	shape("emptyEnumMaps", traits{only: "kryo typed" + streams, embedded: true}, enumMaps{map[status]int64{}, map[compat.TimeUnit]*item{}}),
	shape("views", traits{embedded: true}, views{
		Items: []*item{&book, nil}, Labels: map[string]int64{"k": 1}, Rows: [][]string{{"a"}, nil, {}}, Tags: []string{"t"}, Title: "after",
	}, views{}),

	shape("subclasses", traits{lossy: classless}, subclasses{}, subclasses{
		Attributes: someEntries, Tags: tagList{"a", "bc"}, Ranking: ranking{"b": 1, "a": 2}, Bag: bag[int64]{5}, Lists: []tagList{{}, nil, {"c"}},
	}),
	shape("attributes", traits{lossy: classless}, attributes(someEntries), attributes{}),
	shape("page", traits{only: streams}, page{[]item{book}, 7}),
	shape("page", traits{only: "kryo" + jacksons, fixed: true}, page{Items: []item{book}}),
	shape("fastjson2", traits{lossy: classless}, fastjson2Object(someEntries)),
	shape("fastjson", traits{lossy: classless, fixed: true}, fastjsonObject{map[string]any{"id": int64(1) << 40}}),
	shape("hutool", traits{only: streams, fixed: true},
		hutoolObject{mapWrapper{Raw: someEntries}, &hutoolConfig{IgnoreNullValue: true, TransientSupport: true, StripTrailingZeros: true}}),
	shape("hutool", traits{only: "kryo" + jacksons, fixed: true}, hutoolObject{mapWrapper: mapWrapper{Raw: someEntries}}),

	shape("hooked", traits{fixed: true},
		hooked{cents{19}, &cents{-2}, []cents{{1}, {2}}, sequence{"42"}, &sequence{"-7"}, sku{"book"}}, hooked{Number: sequence{"0"}}),
}
