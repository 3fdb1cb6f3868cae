package schema

import (
	"fmt"
	"io"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
)

func TestJavaName(t *testing.T) {
	for goName, want := range map[string]string{
		"X": "x", "ID": "id", "IDs": "ids", "OrderID": "orderId", "UserIDs": "userIds", "URLsSeen": "urlsSeen",
		"HTTPServer": "httpServer", "IsPaid": "isPaid", "Line2": "line2", "S3Key": "s3Key", "APIUsage": "apiUsage",
		"PointA": "pointA", "Élan": "élan", "HasAsset": "hasAsset", "VIPAsset": "vipAsset",
	} {
		if got := JavaName(goName); got != want {
			t.Errorf("JavaName(%q) = %q, want %q", goName, got, want)
		}
	}
}

func TestParseZone(t *testing.T) {
	for name, want := range map[string]int{"UTC": 0, "GMT+8": 8 * 3600, "GMT-11": -11 * 3600, "GMT+5:30": 19800, "GMT+05:30": 19800} {
		zone, err := ParseZone(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := time.Unix(0, 0).In(zone).Zone(); got != want {
			t.Errorf("%s is %d seconds east, want %d", name, got, want)
		}
	}
}

type (
	parent    struct{ ID int64 }
	nameless  struct{ parent }
	byPointer struct{ *parent }
	twin      struct{}
	misnamed  struct{}
	halfEnum  string
	repeated  string
	endless   []endless
)

func (parent) JavaClass() string         { return "a.Parent" }
func (twin) JavaClass() string           { return "a.Parent" }
func (misnamed) JavaClass() string       { return "a/B.class" }
func (halfEnum) JavaClass() string       { return "a.Half" }
func (repeated) JavaClass() string       { return "a.Repeated" }
func (repeated) JavaConstants() []string { return []string{"A", "A{}"} }

func anything(*Type) error { return nil }

func field[T any](tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Field", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`java:"` + tag + `"`)}})
}

func TestRefusalsNameTheFieldAndTheCause(t *testing.T) {
	type twice struct{ ID, Id int64 } //nolint:revive // the clash is the point
	type hidden struct {
		id int64 `java:"id"` //nolint:unused // only its tag matters
	}
	for _, c := range []struct {
		goType reflect.Type
		want   string
	}{
		{field[int](""), "use int32 for an int"},
		{field[[]uint64](""), "matches uint64"},
		{field[chan bool](""), "matches chan bool"},
		{field[[2]int32](""), "matches [2]int32"},
		{field[**string](""), "matches **string"},
		{field[*any](""), "needs no pointer"},
		{field[*big.Rat](""), "no exported fields"},
		{field[io.Reader](""), "WithClasses"},
		{field[map[float64]bool](""), "not float64"},
		{field[map[*string]bool](""), "not *string"},
		{field[endless](""), "without end"},
		{field[nameless](""), "JavaClass method of its own"},
		{field[byPointer](""), "by value"},
		{field[misnamed](""), `"a/B.class"`},
		{field[halfEnum](""), "JavaConstants"},
		{field[repeated](""), "listed twice"},
		{field[twice](""), `the Java name "id"`},
		{field[hidden](""), "must be exported"},
		{field[string](",omitempty"), `unknown tag option "omitempty"`},
		{field[string](",set"), `"set" does not suit string`},
		{field[string](",elem.object"), "has no elements"},
		{field[[]string](",key.object"), "has no keys"},
		{field[[]string](",treemap"), `"treemap" does not suit`},
		{field[[]string](",set,array"), "exclude each other"},
		{field[[]time.Time](",instant"), `"elem.instant"`},
		{field[[]int8](",array"), "byte[] is []byte"},
		{field[[][]string](",array"), "an array of []string"},
		{field[string](",layout=2006"), "suits time.Time"},
		{field[time.Time](",layout=yyyy-MM-dd"), "not a layout"},
		{field[time.Time](",instant,zone=UTC"), "needs the option layout"},
		{field[time.Time](",layout=2006,zone=GMT+x"), "not a zone"},
	} {
		_, err := New(c.goType, Rules{Check: anything})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "at Field") || !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q, want the field and %q", c.goType, got, c.want)
		}
	}
}

func TestRegisteredClasses(t *testing.T) {
	for want, classes := range map[string][]compat.Class{
		"given nil":                   {nil},
		"both registered as a.Parent": {parent{}, twin{}},
		"class schema.misnamed":       {misnamed{}},
		"<nil>":                       {parent{}, parent{}},
	} {
		if _, err := New(reflect.TypeFor[any](), Rules{Classes: classes, Check: anything}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJSONTagsCountOnlyForProperties(t *testing.T) {
	type tagged struct {
		Both    bool `java:"b" json:"x"`
		Renamed bool `json:"a,omitempty"`
		Secret  bool `json:"-"`
		Derived bool `java:",getter"`
		Local   bool `java:"-" json:"local"`
	}
	for properties, want := range map[bool]string{false: "b renamed secret", true: "a b derived"} {
		s, err := New(reflect.TypeFor[tagged](), Rules{Properties: properties, Check: anything})
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, f := range s.Root.Struct.Fields {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("with Properties %t the fields are %q, want %q", properties, got, want)
		}
	}
}
