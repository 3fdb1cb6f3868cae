// Package corpus holds the values on which the codecs are compared with Java's.
//
// A [Shape] is a Go type with its edge cases, and a [Setup] is a Java codec with
// the Go options that match it. The integration tests put each pair before real
// Redisson. What Java wrote is kept in testdata, so that the codecs' own tests
// can check the same with Go alone.
package corpus

import (
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
)

// Setup is one way to configure a Java codec. The Java peer knows it by name.
type Setup struct {
	Name     string
	Package  string   // that has the Go codec
	Releases []string // of Redisson, that are put to the test

	like    string // the setup whose traits of shapes apply, if not its own
	shapes  string // those to try, if not all
	kryo    []kryo.Option
	jackson []jackson.Option
	msgpack []msgpack.Option
}

var (
	version3   = []string{"3.17.7", "3.21.0", "3.52.0"}
	version4   = []string{"4.8.0"}
	everywhere = slices.Concat(version3, version4)
)

// Setups lists every setup.
var Setups = []Setup{
	{Name: "string", Package: "compat", Releases: everywhere},
	{Name: "bytes", Package: "compat", Releases: everywhere},
	{Name: "long", Package: "compat", Releases: everywhere},
	{Name: "integer", Package: "compat", Releases: everywhere},
	{Name: "double", Package: "compat", Releases: everywhere},
	{Name: "kryo", Package: "kryo", Releases: everywhere[1:]}, // the default since 3.19
	{Name: "kryo-references", Package: "kryo", Releases: everywhere[2:], like: "kryo", kryo: []kryo.Option{kryo.WithReferences()}},
	{Name: "marshalling", Package: "marshalling", Releases: version3},
	{Name: "serialization", Package: "serialization", Releases: everywhere},
	{Name: "msgpack", Package: "msgpack", Releases: version3},
	{Name: "msgpack-4.2", Package: "msgpack", Releases: version4, msgpack: []msgpack.Option{msgpack.WithUUIDClass()}},
	jacksonSetup("jackson", version3),
	jacksonSetup("jackson-4.2", version4, jackson.WithUUIDClass()),
	jacksonSetup("jackson-iso", version3[2:], jackson.WithJavaTimeModule(), jackson.WithDateFormat("2006-01-02T15:04:05.000-07:00", time.UTC)),
	jacksonSetup("jackson3", version4, jackson.WithJackson3()),
	jacksonSetup("typed", everywhere, jackson.WithTyping(jackson.ClassAbsent)),
	{
		Name: "typed-4.3", Package: "jackson", Releases: []string{"4.3.1"}, like: "typed", shapes: "uuid boxes containers concrete arrays loose",
		jackson: []jackson.Option{jackson.WithTyping(jackson.ClassAbsent), jackson.WithTypedUUIDClass()},
	},
	jacksonSetup("typed3", version4, jackson.WithJackson3(), jackson.WithTyping(jackson.ClassAbsent)),
	jacksonSetup("typed-property", []string{"3.21.0", "4.8.0"}, jackson.WithTyping(jackson.ClassAsProperty), jackson.WithJavaTimeModule()),
	jacksonSetup("typed-wrapper", []string{"3.17.7", "4.8.0"}, jackson.WithTyping(jackson.ClassAsWrapperArray), jackson.WithJavaTimeModule(),
		jackson.WithDateFormat(time.DateTime, time.FixedZone("GMT+8", 8*60*60))),
}

func jacksonSetup(name string, releases []string, opts ...jackson.Option) Setup {
	return Setup{Name: name, Package: "jackson", Releases: releases, jackson: append(opts, jackson.WithStrictFields())}
}

// Shape is a Go type that stands for the field of the same name in Model.java.
// Its lists of setups are names separated by spaces.
type Shape struct {
	Name  string
	Edges []any

	goType reflect.Type
	codec  func(*Shape, Setup) Codec
	traits
}

type traits struct {
	tag       string
	only      string // the setups to try, if not all that carry objects
	also      string // the setups to try besides those
	except    string // the setups to leave out of those
	differs   string // the setups in which Java's bytes hold something that Go cannot know
	refused   string // the setups in which Java cannot read back what it wrote
	lossy     string // the setups in which Java reads back something else, but of use
	javaLossy string // the setups in which only Java does, as when it moves a time to UTC
	embedded  bool   // Kryo leaves it to Java serialization, though not yet in Redisson 3.21
	unordered bool   // the order of Java's bytes cannot be known
	fixed     bool   // has no random values
}

func shape[T any](name string, traits traits, edges ...T) *Shape {
	s := &Shape{Name: name, goType: reflect.TypeFor[T](), codec: newCodec[T], traits: traits}
	for _, edge := range edges {
		s.Edges = append(s.Edges, edge)
	}
	return s
}

// Find returns the first edge case of a shape in a setup, both given by name.
func Find(setupName, shapeName string) Case {
	setup := Setups[slices.IndexFunc(Setups, func(s Setup) bool { return s.Name == setupName })]
	shape := Shapes[slices.IndexFunc(Shapes, func(s *Shape) bool { return s.Name == shapeName })]
	return Case{shapeName + "/0", setup, shape, shape.Edges[0], Usual}
}

func lists(list string, setup Setup) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool { return name == setup.Name || name == setup.like })
}

// Applies reports whether the shape is tried in the setup.
func (s *Shape) Applies(setup Setup) bool {
	if setup.shapes != "" && !slices.Contains(strings.Fields(setup.shapes), s.Name) {
		return false
	}
	if s.only != "" {
		return lists(s.only, setup)
	}
	return lists(s.also, setup) || setup.Package != "compat" && !lists(s.except, setup)
}

// Refused reports whether the Go codec must refuse the shape.
func (s *Shape) Refused(setup Setup) bool { return lists(s.refused, setup) }

// Lossy reports whether a value may come back changed, in Java as in Go.
func (s *Shape) Lossy(setup Setup) bool { return lists(s.lossy, setup) }

// JavaLossy reports whether a value may come back changed in Java.
func (s *Shape) JavaLossy(setup Setup) bool { return s.Lossy(setup) || lists(s.javaLossy, setup) }

// Embedded reports whether the setup writes the shape with Java serialization
// inside its own format.
func (s *Shape) Embedded(setup Setup) bool { return s.embedded && setup.Package == "kryo" }

// Unordered reports whether Java's bytes depend on the order of a hash table.
func (s *Shape) Unordered() bool { return s.unordered }

// Codec returns the Go codec for the shape.
func (s *Shape) Codec(setup Setup) Codec { return s.codec(s, setup) }

// Codec is a Go codec that takes and gives its type as an any.
type Codec interface {
	CheckFormat(payload []byte) error
	compat.Codec[any]
	Validate() error
}

var classes = []compat.Class{item{}, money{}, point{}, shipped{}, &refunded{}, status(""), priority(0)}

func newCodec[T any](s *Shape, setup Setup) Codec {
	switch setup.Package {
	case "kryo":
		return erased[T]{kryo.New[T](slices.Concat(setup.kryo, []kryo.Option{kryo.WithTag(s.tag), kryo.WithClasses(classes...)})...)}
	case "jackson":
		return erased[T]{jackson.New[T](slices.Concat(setup.jackson, []jackson.Option{jackson.WithTag(s.tag), jackson.WithClasses(classes...)})...)}
	case "msgpack":
		return erased[T]{msgpack.New[T](slices.Concat(setup.msgpack, []msgpack.Option{msgpack.WithTag(s.tag), msgpack.WithClasses(classes...)})...)}
	case "marshalling":
		noRecords := slices.DeleteFunc(slices.Clone(classes), func(c compat.Class) bool { _, is := c.(compat.Record); return is })
		return erased[T]{marshalling.New[T](marshalling.WithTag(s.tag), marshalling.WithClasses(noRecords...))}
	case "serialization":
		return erased[T]{serialization.New[T](serialization.WithTag(s.tag), serialization.WithClasses(classes...))}
	}
	simple := map[string]any{
		"string": compat.String(), "bytes": compat.Bytes(), "long": compat.Long(), "integer": compat.Integer(), "double": compat.Double(),
	}
	return erased[T]{simple[setup.Name].(compat.Codec[T])}
}

type erased[T any] struct{ codec compat.Codec[T] }

func (e erased[T]) Encode(value any) ([]byte, error) {
	typed, _ := value.(T) // a nil interface is T's zero value
	return e.codec.Encode(typed)
}

func (e erased[T]) Decode(payload []byte) (any, error) { return e.codec.Decode(payload) }

func (e erased[T]) CheckFormat(payload []byte) error {
	if checker, ok := e.codec.(interface{ CheckFormat([]byte) error }); ok {
		return checker.CheckFormat(payload)
	}
	return nil
}

func (e erased[T]) Validate() error {
	if v, ok := e.codec.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

// Diff describes how two values of a shape differ, or is empty.
func Diff(want, got any) string {
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return cmp.Diff(want, got, cmpopts.EquateNaNs(), cmp.Comparer(sameInteger), cmp.Exporter(func(reflect.Type) bool { return true }))
}

func sameInteger(a, b *big.Int) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 }
