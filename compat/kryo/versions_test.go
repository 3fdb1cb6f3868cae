package kryo_test

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/format"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// versions is what the JavaVersions of the types below return, and plausible is
// their JavaPlausible.
var (
	versions  compat.Versions
	plausible = func(job) bool { return true }
)

// job is a class in its current version. The others are what it may have been.
type (
	job struct {
		Retries int32
		SKU     string
		Weight  float64
	}
	jobAdded struct {
		SKU    string
		Weight float64
	}
	jobBoxed struct {
		Retries *int64
		SKU     *string
		Weight  float64
		Zone    string
	}
	jobRenamed struct {
		Article string
		Retries int32
		Weight  float64
	}
	jobRetyped struct {
		Retries string
		SKU     string
		Weight  float64
	}
)

func (job) JavaClass() string        { return "a.Job" }
func (jobAdded) JavaClass() string   { return "a.Job" }
func (jobBoxed) JavaClass() string   { return "a.Job" }
func (jobRenamed) JavaClass() string { return "a.Job" }
func (jobRetyped) JavaClass() string { return "a.Job" }

func (job) JavaSerialVersionUID() int64        { return 1 }
func (jobAdded) JavaSerialVersionUID() int64   { return 2 }
func (jobRetyped) JavaSerialVersionUID() int64 { return 1 }

func (job) JavaFields() []string      { return []string{"int retries", "String sku", "double weight"} }
func (jobAdded) JavaFields() []string { return []string{"String sku", "double weight"} }
func (jobRenamed) JavaFields() []string {
	return []string{"String article", "int retries", "double weight"}
}
func (jobRetyped) JavaFields() []string {
	return []string{"String retries", "String sku", "double weight"}
}
func (jobBoxed) JavaFields() []string {
	return []string{"Long retries", "String sku", "double weight", "String zone"}
}

func (job) JavaVersions() compat.Versions { return versions }
func (j job) JavaPlausible() bool         { return plausible(j) }

func (old jobRetyped) UpgradeJava(current *job) error {
	n, err := strconv.ParseInt(old.Retries, 10, 32)
	current.Retries = int32(n)
	return err
}

func useVersions(tb testing.TB, write compat.Class, previous ...compat.Class) {
	was := plausible
	versions = compat.Versions{Previous: previous, Write: write}
	tb.Cleanup(func() { versions, plausible = compat.Versions{}, was })
}

func payloadOf[T any](value T) string { return string(te.Must(kryo.New[T]().Encode(value))) }

func TestAPayloadThatFitsTwoVersionsNeedsATest(t *testing.T) {
	current := job{Retries: 2, SKU: "sku-1", Weight: 1.5}
	oldPayload, newPayload := payloadOf(jobAdded{"sku-1", 1.5}), payloadOf(current)
	codectest.Decodes(t, kryo.New[job](), oldPayload, job{-58, "ku-1", 1.5}) // what one version alone makes of it

	useVersions(t, nil, jobAdded{})
	codec := kryo.New[job]()
	for _, payload := range []string{oldPayload, newPayload} {
		codectest.RefusesPayload(t, codec, payload, "fits the current version and the previous version", "JavaPlausible() bool")
	}
	codectest.Decodes(t, codec, payloadOf(jobAdded{"", 1.5}), job{0, "", 1.5}) // fits only one

	plausible = func(j job) bool { return strings.HasPrefix(j.SKU, "sku-") }
	codectest.Decodes(t, codec, oldPayload, job{0, "sku-1", 1.5})
	codectest.Decodes(t, codec, newPayload, current)
	codectest.Decodes(t, kryo.New[map[string][]*job](), payloadOf(map[string][]jobAdded{"a": {{"sku-1", 1.5}}}), map[string][]*job{"a": {{0, "sku-1", 1.5}}})
	codectest.Decodes(t, kryo.New[any](kryo.WithClasses(job{})), oldPayload, any(job{0, "sku-1", 1.5}))
	codectest.RefusesPayload(t, codec, payloadOf(jobAdded{"other", 1.5}), "JavaPlausible rejects both")
	codectest.RefusesPayload(t, codec, oldPayload[:len(oldPayload)-1], "ends too soon")
}

func TestEncodeWritesTheVersionThatItIsTold(t *testing.T) {
	value := job{Retries: 2, SKU: "sku-1"}
	asCurrent := payloadOf(value)

	useVersions(t, nil, jobAdded{}, jobBoxed{})
	te.OK(t, kryo.New[job]().Validate())
	codectest.RefusesValue(t, kryo.New[job](), value, "gen --write")
	for write, want := range map[compat.Class]string{
		job{}: asCurrent, jobAdded{}: payloadOf(jobAdded{SKU: "sku-1"}), jobBoxed{}: payloadOf(jobBoxed{Retries: new(int64(2)), SKU: new("sku-1")}),
	} {
		versions.Write = write
		codectest.Encodes(t, kryo.New[job](), value, want)
		codectest.Encodes(t, kryo.New[any](kryo.WithClasses(job{})), any(&value), want)
	}
	codectest.RefusesValue(t, kryo.New[any](), any(value), "WithClasses must list it")
}

func TestFieldsAreCopiedWithoutLoss(t *testing.T) {
	useVersions(t, nil, jobBoxed{})
	codec := kryo.New[job]()
	codectest.Decodes(t, codec, payloadOf(jobBoxed{new(int64(3)), new("sku-1"), 1.5, "dropped"}), job{3, "sku-1", 1.5})
	codectest.RefusesPayload(t, codec, payloadOf(jobBoxed{new(int64(1 << 40)), new("a"), 0, ""}), "previous version", "retries", "does not fit in int32")
	codectest.RefusesPayload(t, codec, payloadOf(jobBoxed{nil, new("a"), 0, ""}), "retries", "cannot hold null")
}

func TestOtherChangesNeedAnUpgrader(t *testing.T) {
	useVersions(t, nil, jobRenamed{})
	codectest.WantError(t, kryo.New[job]().Validate(), "article may have been renamed to sku", "func (old jobRenamed) UpgradeJava(current *job) error")

	useVersions(t, jobRetyped{}, jobRetyped{})
	codectest.WantError(t, kryo.New[job]().Validate(), "retries has changed its type", "func (old *jobRetyped) DowngradeJava(current *job) error")

	useVersions(t, job{}, jobRetyped{})
	plausible = func(j job) bool { return j.Retries >= 0 }
	codectest.Decodes(t, kryo.New[job](), payloadOf(jobRetyped{"70", "sku-1", 1.5}), job{70, "sku-1", 1.5})
	if _, err := kryo.New[job]().Decode([]byte(payloadOf(jobRetyped{"x", "sku-1", 1.5}))); !errors.Is(err, strconv.ErrSyntax) {
		t.Errorf("got %v, want the error of UpgradeJava", err)
	}
}

// stamp was a LocalDateTime, and is an Instant. Go has time.Time for both.
type (
	stamp struct {
		At time.Time `java:",instant"`
	}
	localStamp struct {
		At time.Time `java:",localdatetime"`
	}
)

func (stamp) JavaClass() string             { return "a.Stamp" }
func (localStamp) JavaClass() string        { return "a.Stamp" }
func (stamp) JavaFields() []string          { return []string{"Instant at"} }
func (localStamp) JavaFields() []string     { return []string{"LocalDateTime at"} }
func (stamp) JavaVersions() compat.Versions { return versions }

func TestMistakesInJavaVersionsFailAtOnce(t *testing.T) {
	for want, v := range map[string]compat.Versions{
		"lists nil":                          {Previous: []compat.Class{nil}},
		"which is not a a.Job":               {Previous: []compat.Class{Item{}}},
		"neither that type nor one of Previ": {Previous: []compat.Class{jobAdded{}}, Write: jobBoxed{}},
	} {
		useVersions(t, v.Write, v.Previous...)
		codectest.WantError(t, kryo.New[[]job]().Validate(), want)
	}
	useVersions(t, nil, localStamp{})
	codectest.WantError(t, kryo.New[stamp]().Validate(), "the field at has changed its type")
}

type (
	size    string
	oldSize string
)

func (size) JavaClass() string             { return "a.Size" }
func (oldSize) JavaClass() string          { return "a.Size" }
func (size) JavaConstants() []string       { return []string{"S", "L", "XL"} }
func (oldSize) JavaConstants() []string    { return []string{"S", "M"} }
func (size) JavaVersions() compat.Versions { return versions }

func TestAChangedEnum(t *testing.T) {
	useVersions(t, oldSize(""), oldSize(""))
	codec := kryo.New[holder[size]]()
	codectest.Decodes(t, codec, held+"\x01", holder[size]{"S"})
	codectest.Decodes(t, codec, held+"\x03", holder[size]{"XL"})
	codectest.RefusesPayload(t, codec, held+"\x02", "different values")
	codectest.Encodes(t, codec, holder[size]{"M"}, held+"\x02")
	codectest.RefusesValue(t, codec, holder[size]{"XL"}, "as the previous version", `"XL"`)
}

func TestVersionsThatAgreeOnANaN(t *testing.T) {
	payload := payloadOf(job{Weight: math.NaN()})
	useVersions(t, nil, job{})
	if got, err := kryo.New[job]().Decode([]byte(payload)); err != nil || !math.IsNaN(got.Weight) {
		t.Errorf("decoded %v, %v", got, err)
	}
}

func TestWhichLayoutsAQueuesRecordLetsPass(t *testing.T) {
	old, current := format.Of(kryo.New[jobAdded]()), format.Of(kryo.New[job]())
	// Records keep this, so no release may compute another.
	te.Equal(t, "the fingerprint", current.Layouts["a.Job"], []string{"609d7364f1"})
	te.Equal(t, "unread by the current struct", current.UnreadLayout(old.Written()), "a.Job")

	useVersions(t, nil, jobAdded{})
	reader := format.Of(kryo.New[job]())
	te.Equal(t, "unread by both versions", reader.UnreadLayout(old.Written())+reader.UnreadLayout(current.Written()), "")
	te.Equal(t, "unread after a consumer of both", current.UnreadLayout(reader.Written())+old.UnreadLayout(reader.Written()), "a.Joba.Job")
	versions.Write = jobAdded{}
	te.Equal(t, "what a producer leaves", format.Of(kryo.New[job]()).Written().Layouts, old.Layouts)

	versions = compat.Versions{}
	two, three := format.Of(kryo.New[color]()), format.Of(kryo.New[moreColors]())
	te.Equal(t, "unread after a constant was appended", three.UnreadLayout(two.Written()), "")
	te.Equal(t, "unread by the enum without it", two.UnreadLayout(three.Written()), "a.Color")
}

type moreColors string

func (moreColors) JavaClass() string       { return "a.Color" }
func (moreColors) JavaConstants() []string { return []string{"RED", "GREEN", "BLUE"} }

// These formats name the fields, so they need no test to choose.
func TestVersionsInMarshallingAndSerialization(t *testing.T) {
	check := func(newCodec func() compat.Codec[job], added, retyped []byte) {
		useVersions(t, job{}, jobAdded{}, jobRetyped{})
		codec := newCodec()
		codectest.Decodes(t, codec, string(added), job{0, "a", 1})
		codectest.Decodes(t, codec, string(retyped), job{7, "a", 1})
		codectest.Decodes(t, codec, string(te.Must(codec.Encode(job{2, "a", 1}))), job{2, "a", 1})
		versions.Write = jobAdded{}
		codectest.Encodes(t, newCodec(), job{2, "a", 1}, string(added))
	}
	check(func() compat.Codec[job] { return marshalling.New[job]() },
		te.Must(marshalling.New[jobAdded]().Encode(jobAdded{"a", 1})), te.Must(marshalling.New[jobRetyped]().Encode(jobRetyped{"7", "a", 1})))
	check(func() compat.Codec[job] { return serialization.New[job]() },
		te.Must(serialization.New[jobAdded]().Encode(jobAdded{"a", 1})), te.Must(serialization.New[jobRetyped]().Encode(jobRetyped{"7", "a", 1})))
}

// The payload fits both versions, which is the most work.
func BenchmarkVersions(b *testing.B) {
	want := job{2, "sku-1", 1.5}
	payload, one := []byte(payloadOf(want)), kryo.New[job]()
	useVersions(b, nil, jobAdded{})
	plausible = func(j job) bool { return strings.HasPrefix(j.SKU, "sku-") }
	for name, codec := range map[string]compat.Codec[job]{"one": one, "two": kryo.New[job]()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got, err := codec.Decode(payload); err != nil || got != want {
					b.Fatal(got, err)
				}
			}
		})
	}
}
