package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
)

// scalar is a class of the JDK that holds one value.
type scalar struct {
	class      string
	goType     reflect.Type
	primitive  string
	descriptor string // of the primitive, in an array's class name
}

var scalars = [...]scalar{
	Boolean:        {"java.lang.Boolean", reflect.TypeFor[bool](), "boolean", "Z"},
	Byte:           {"java.lang.Byte", reflect.TypeFor[int8](), "byte", "B"},
	Short:          {"java.lang.Short", reflect.TypeFor[int16](), "short", "S"},
	Char:           {"java.lang.Character", reflect.TypeFor[uint16](), "char", "C"},
	Int:            {"java.lang.Integer", reflect.TypeFor[int32](), "int", "I"},
	Long:           {"java.lang.Long", reflect.TypeFor[int64](), "long", "J"},
	Float:          {"java.lang.Float", reflect.TypeFor[float32](), "float", "F"},
	Double:         {"java.lang.Double", reflect.TypeFor[float64](), "double", "D"},
	String:         {class: "java.lang.String", goType: reflect.TypeFor[string]()},
	Bytes:          {class: "[B", goType: reflect.TypeFor[[]byte]()},
	Decimal:        {class: "java.math.BigDecimal", goType: reflect.TypeFor[json.Number]()},
	UUID:           {class: "java.util.UUID", goType: reflect.TypeFor[uuid.UUID]()},
	BigInteger:     {class: "java.math.BigInteger", goType: reflect.TypeFor[big.Int]()},
	ClassName:      {class: "java.lang.Class", goType: reflect.TypeFor[compat.ClassName]()},
	Duration:       {class: "java.time.Duration", goType: reflect.TypeFor[time.Duration]()},
	Date:           {class: "java.util.Date", goType: reflect.TypeFor[time.Time]()},
	Instant:        {class: "java.time.Instant", goType: reflect.TypeFor[time.Time]()},
	LocalDate:      {class: "java.time.LocalDate", goType: reflect.TypeFor[time.Time]()},
	LocalDateTime:  {class: "java.time.LocalDateTime", goType: reflect.TypeFor[time.Time]()},
	LocalTime:      {class: "java.time.LocalTime", goType: reflect.TypeFor[time.Time]()},
	OffsetDateTime: {class: "java.time.OffsetDateTime", goType: reflect.TypeFor[time.Time]()},
	ZonedDateTime:  {class: "java.time.ZonedDateTime", goType: reflect.TypeFor[time.Time]()},
}

const objectClass = "java.lang.Object"

// Class returns the name of a scalar kind's class, boxed if it has a primitive.
func (k Kind) Class() string { return scalars[k].class }

const sqlTimestamp = "java.sql.Timestamp"

// dateSubclasses are those that JDBC and Hutool leave in fields declared as Date.
var dateSubclasses = []string{"java.sql.Date", "java.sql.Time", "cn.hutool.core.date.DateTime"}

// classOption is a tag option that picks a class for a slice, a map or a time.
type classOption struct {
	kind  Kind
	class string
}

var classOptions = func() map[string]classOption {
	options := map[string]classOption{
		"array": {kind: Array}, "set": {List, hashSet}, "enumset": {List, RegularEnumSet}, "timestamp": {Date, sqlTimestamp},
	}
	for kind := Instant; kind <= ZonedDateTime; kind++ {
		options[TimeOption(kind.Class())] = classOption{kind, kind.Class()}
	}
	for class, c := range Collections {
		if c.Option != "" {
			options[c.Option] = classOption{c.Kind, class}
		}
	}
	return options
}()

// TimeOption returns the tag option that makes a time.Time stand for a class. A
// Date needs none.
func TimeOption(class string) string {
	if class == Date.Class() {
		return ""
	}
	return strings.ToLower(class[strings.LastIndexByte(class, '.')+1:])
}

// naturalArrays lists the arrays that an empty interface decodes into.
var naturalArrays = []reflect.Type{
	reflect.TypeFor[[]bool](), reflect.TypeFor[[]uint16](), reflect.TypeFor[[]int16](), reflect.TypeFor[[]int32](), reflect.TypeFor[[]int64](),
	reflect.TypeFor[[]float32](), reflect.TypeFor[[]float64](), reflect.TypeFor[[]string](), reflect.TypeFor[[]any](),
	reflect.TypeFor[[]*int32](), reflect.TypeFor[[]*int64](),
}

const classSyntax = `[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)*`

var (
	className        = regexp.MustCompile(`^` + classSyntax + `$`)
	classOrArrayName = regexp.MustCompile(`^(` + classSyntax + `|\[+([ZBCSIJFD]|L` + classSyntax + `;))$`)
)

// CheckClassName refuses what Class.getName cannot have returned.
func CheckClassName(name string) error {
	if !classOrArrayName.MatchString(name) {
		return fmt.Errorf("%.80q is not the name of a Java class", name)
	}
	return nil
}

// Primitive returns the name of a scalar kind's primitive type, or "" if it has none.
func (k Kind) Primitive() string { return scalars[k].primitive }

// IsKey reports whether a map's key can be of the kind. Those have both an order and a
// text form, so that a map is written the same way each time and by each codec.
func (k Kind) IsKey() bool {
	return slices.Contains([]Kind{Byte, Short, Int, Long, String, UUID, Enum}, k)
}

// IsJSON reports whether JSON tells the kind apart by itself, so that Jackson never names its class.
func (k Kind) IsJSON() bool { return k == String || k == Int || k == Boolean || k == Double }
