//go:build integration

package mappers

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/jar"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	compareOptions = []cmp.Option{cmp.Comparer(func(a, b *big.Int) bool { return a.Cmp(b) == 0 }), cmpopts.EquateEmpty()}
	moment         = time.UnixMilli(1_700_000_040_000).UTC() // Model.MILLIS
	everyCodec     = []string{"stock", "typed", "stock3", "typed3"}
)

func TestMappers(t *testing.T) {
	a := startApp(t)
	checkStructsAreCurrent(t, a)
	for name, test := range map[string]func(*testing.T, app){
		"naming": testNaming, "numbers": testNumbers, "everything": testEverything, "times": testTimes, "enums": testEnums,
		"getters": testGetters, "creators": testCreators, "type names": testTypeNames, "other classes": testOtherClasses,
	} {
		t.Run(name, func(t *testing.T) { test(t, a) })
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// misreads checks that a codec for one setup refuses the payload of another.
func misreads[T compat.Class](t *testing.T, a app, ours, theirs string, words ...string) {
	t.Helper()
	var options []jackson.Option // without WithStrictFields
	for word := range strings.FieldsSeq(ours) {
		options = append(options, optionsByWord[word]...)
	}
	value, err := jackson.New[T](options...).Decode(a.write(t, theirs, *new(T)))
	if wantError(t, err, words...); err == nil {
		t.Logf("decoded %+v", value)
	}
}

func testNaming(t *testing.T, a app) {
	names := Names{MyURLPath: 1, KeptAsIs: 2, RenamedField: 3, OrderID: 4}
	for strategy, option := range map[string]string{
		"SNAKE_CASE": "SnakeCase", "UPPER_SNAKE_CASE": "UpperSnakeCase", "UPPER_CAMEL_CASE": "UpperCamelCase",
		"LOWER_CASE": "LowerCase", "KEBAB_CASE": "KebabCase", "LOWER_DOT_CASE": "LowerDotCase",
	} {
		reads(t, a, names, "stock "+strategy)
		reaches(t, a, Names{5, 6, 7, 8, "a"}, "stock "+strategy)
		misreads[Names](t, a, "stock", "stock "+strategy, "WithNaming(jackson."+option+")")
		misreads[Names](t, a, "stock "+strategy, "stock", "drop the option WithNaming")
	}
	reaches(t, a, Names{5, 6, 7, 8, "a"}, "typed3 SNAKE_CASE", "plain SNAKE_CASE")

	// By hand, json tags do as well as the option.
	wantError(t, jar.Check(a.classpath, newCodec[snakeNames]("stock")), `"order_id"`)
	te.OK(t, jar.Check(a.classpath, newCodec[snakeNames]("stock SNAKE_CASE")))
	passes(t, a, snakeNames{1, 2, 3, 4, nil}, "stock SNAKE_CASE", "typed3 SNAKE_CASE")
}

type snakeNames struct {
	Path     int32   `json:"my_urlpath"`
	KeptAsIs int32   `java:",property=keptAsIs"`
	Other    int32   `json:"other"`
	OrderID  int32   `json:"order_id"`
	Absent   *string `json:"absent"`
}

func (snakeNames) JavaClass() string { return "app.Model$Names" }

func testNumbers(t *testing.T, a app) {
	numbers := Numbers{1, new(int64(2)), []int64{3}, []int64{4}, "5.50", big.NewInt(6), new(int64(7))}
	passes(t, a, numbers, "stock", "stock Long", "stock Long long Big", "typed long", "typed everything Long", "plain Long nonNull", "stock3")
}

func testEverything(t *testing.T, a app) {
	finals := Finals{new(int16(1)), new(int32(2)), []byte{3}, []string{"a"}, uuid.UUID{15: 1}, PlainSecond}
	passes(t, a, finals, "typed everything", "typed everythingWrapped")
	passes(t, a, Holder{&finals}, "typed everything", "typed everythingWrapped", "stock")
	misreads[Holder](t, a, "stock", "typed everything", "EverythingAsProperty")
}

func testTimes(t *testing.T, a app) {
	local := time.Date(2024, 2, 29, 13, 4, 5, 0, time.UTC)
	times := Times{
		moment, moment, moment, moment, moment, moment,
		local, local.Truncate(24 * time.Hour), time.Date(0, 1, 1, 13, 4, 5, 6e6, time.UTC), 1500 * time.Millisecond,
	}
	passes(t, a, times, "stock", "stock iso", "stock zone", "stock millis", "stock timeFormats", "typed dateFormat", "typed dateFormat timeFormats",
		"plain", "stock3", "typed3 zone", "typed3 timestamps")
	misreads[Times](t, a, "stock", "stock millis", "WithMillis")
	misreads[Times](t, a, "stock", "stock timeFormats", "WithTimeFormat(LocalDate")
	wantError(t, jackson.New[Times](jackson.WithJavaTimeModule(), jackson.WithDateFormat(time.DateTime, jackson.Zone("GMT+3"))).Validate(), "Patterned", "WithZone")

	night := time.Date(2024, 2, 28, 16, 30, 0, 0, time.UTC)
	passes(t, a, Clock{night}, everyCodec...)
	_, err := newCodec[Clock]("stock").Encode(Clock{night.Add(12 * time.Hour)})
	wantError(t, err, "12 hours earlier")
}

func testEnums(t *testing.T, a app) {
	enums := Enums{PlainSecond, LabelledPaid, []Lower{LowerOnHold}, map[Labelled]int32{LabelledNew: 1}}
	passes(t, a, enums, "typed", "typed toString", "typed ordinal", "stock toString", "stock3", "typed3", "typed3 name", "typed3 ordinal")
	passes(t, a, Bodies{LowerGone}, "typed toString", "stock3")
	passes(t, a, Named2{[]Kebab2{Kebab2InTransit, Kebab2AtHome}}, "stock", "typed toString", "typed ordinal")
	passes(t, a, Named3{[]Camel3{Camel3InTransit, Camel3AtHome}}, "stock3", "typed3 name")
	misreads[Enums](t, a, "typed", "typed toString", "WithEnums(EnumToString)")
	misreads[Enums](t, a, "typed3", "typed3 name", "WithEnums(EnumName)")
	misreads[Enums](t, a, "typed", "typed ordinal", "WithEnums(EnumOrdinal)")
}

func testGetters(t *testing.T, a app) {
	setups := append([]string{"typed SNAKE_CASE", "typed3 SNAKE_CASE"}, everyCodec...)
	passes(t, a, Bean{new(true), true, "x"}, setups...)
	reads(t, a, Bean{new(true), true, "x"}, "plain")
	reaches(t, a, Bean{new(false), false, "y"}, append(setups, "plain")...)
	reads(t, a, Sparse{}, append(setups, "plain")...)
}

func testCreators(t *testing.T, a app) {
	passes(t, a, Created{42}, everyCodec...)
	passes(t, a, Declared{42}, everyCodec...)
	reaches(t, a, Created{7}, everyCodec...)

	// With no option, the value still gets through, under the parameter's name.
	codec := jackson.New[Created]()
	if got, err := codec.Decode(a.write(t, "stock", Created{}, string(te.Must(codec.Encode(Created{7}))))); err != nil || got.OrderID != 7 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func testTypeNames(t *testing.T, a app) {
	checkout := Checkout{[]Payment{Card{4}, Cash{}}, &Card{4}, Mail{Notice{"mail"}, 1}, &Wrapped{1}, &Paired{2}, &ByClass{3}}
	passes(t, a, checkout, append([]string{"plain", "typed everythingWrapped"}, everyCodec...)...)
	passes(t, a, Card{4}, "typed", "typed3")
	wantError(t, newCodec[Card]("stock").Validate(), "outermost", "TypedJsonJacksonCodec")

	payments := jackson.New[Payment](jackson.WithTyping(jackson.ClassAbsent), jackson.WithClasses(PaymentClasses...))
	if got, err := payments.Decode(a.write(t, "typed", Cash{})); err != nil || got != (Cash{}) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err := payments.Decode([]byte(`{"kind":"cheque"}`))
	wantError(t, err, `"cheque"`, "WithClasses")

	// Where Java declares Object, it writes the class.
	ours, theirs := te.Must(newCodec[Loose]("stock").Encode(Loose{Card{4}})), a.write(t, "stock", Loose{})
	if string(ours) != string(theirs) {
		t.Errorf("Go writes %s, and Java %s", ours, theirs)
	}

	// A name that is one of the class's own properties is filled in, and may not be another's.
	codec := newCodec[Mail]("typed")
	if ours, theirs := te.Must(codec.Encode(Mail{To: 1})), a.write(t, "typed", Mail{}); string(ours) != string(theirs) {
		t.Errorf("Go writes %s, and Java %s", ours, theirs)
	}
	_, err = codec.Encode(Mail{Notice: Notice{"fax"}})
	wantError(t, err, `"fax"`, `"mail"`)
}

func testOtherClasses(t *testing.T, a app) {
	passes(t, a, Closed{OrderID: 42}, "stock", "typed", "stock3")
	passes(t, a, Closed{EventObject{Source: "shop"}, 42}, "typed3")
	reaches(t, a, Closed{OrderID: 7}, "stock", "stock3")

	odd := Odd{Date: moment, Locked: []string{"a"}, Keys: []string{"b"}}
	reads(t, a, odd, "stock", "stock3", "typed everything", "typed everythingWrapped")

	for _, class := range []compat.Class{Names{}, Numbers{}} { // only the second has a long
		_, err := compat.JSON[Names]().Decode(a.write(t, "fastjson2", class))
		wantError(t, err, "fastjson2")
	}
}
