package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
)

// scalar is a class of the JDK that holds one value.
type scalar struct {
	class      string
	goType     reflect.Type
	descriptor string // of the primitive, in an array's class name
}

var scalars = [...]scalar{
	Boolean:        {"java.lang.Boolean", reflect.TypeFor[bool](), "Z"},
	Byte:           {"java.lang.Byte", reflect.TypeFor[int8](), "B"},
	Short:          {"java.lang.Short", reflect.TypeFor[int16](), "S"},
	Char:           {"java.lang.Character", reflect.TypeFor[uint16](), "C"},
	Int:            {"java.lang.Integer", reflect.TypeFor[int32](), "I"},
	Long:           {"java.lang.Long", reflect.TypeFor[int64](), "J"},
	Float:          {"java.lang.Float", reflect.TypeFor[float32](), "F"},
	Double:         {"java.lang.Double", reflect.TypeFor[float64](), "D"},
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

// The subclasses of Date that JDBC leaves in fields declared as Date.
const (
	sqlTimestamp = "java.sql.Timestamp"
	sqlDate      = "java.sql.Date"
	sqlTime      = "java.sql.Time"
)

// Family groups the collection classes that keep their contents alike.
type Family uint8

// The families.
const (
	Mutable      Family = iota // ArrayList, HashMap and most others
	Sorted                     // has a comparator
	Immutable                  // List.of and its kin, which hold no null
	Singleton                  // Collections.singletonList and its kin
	Empty                      // Collections.emptyList and its kin
	Unmodifiable               // Collections.unmodifiableList and its kin: a view of another collection
	OfEnum                     // EnumSet and EnumMap
)

// The collection classes that need special care.
const (
	RegularEnumSet = "java.util.RegularEnumSet"
	JumboEnumSet   = "java.util.JumboEnumSet" // for an enum of more than 64 constants
	EnumMap        = "java.util.EnumMap"

	unmodifiable = "java.util.Collections$Unmodifiable"
	hashSet      = "java.util.HashSet"
	hashMap      = "java.util.HashMap"
	arrayList    = "java.util.ArrayList"
	linkedList   = "java.util.LinkedList"
)

// Collection describes a collection class of the JDK.
type Collection struct {
	Kind   Kind // List or Map
	Family Family
}

// Collections holds the collection classes that every codec reads.
var Collections = map[string]Collection{
	"java.util.ArrayList":                        {List, Mutable},
	"java.util.LinkedList":                       {List, Mutable},
	"java.util.Vector":                           {List, Mutable},
	"java.util.ArrayDeque":                       {List, Mutable},
	"java.util.Arrays$ArrayList":                 {List, Mutable},
	"java.util.HashSet":                          {List, Mutable},
	"java.util.LinkedHashSet":                    {List, Mutable},
	"java.util.concurrent.CopyOnWriteArrayList":  {List, Mutable},
	"java.util.concurrent.CopyOnWriteArraySet":   {List, Mutable},
	"java.util.TreeSet":                          {List, Sorted},
	"java.util.ImmutableCollections$List12":      {List, Immutable},
	"java.util.ImmutableCollections$ListN":       {List, Immutable},
	"java.util.ImmutableCollections$SubList":     {List, Immutable},
	"java.util.ImmutableCollections$Set12":       {List, Immutable},
	"java.util.ImmutableCollections$SetN":        {List, Immutable},
	"java.util.Collections$SingletonList":        {List, Singleton},
	"java.util.Collections$SingletonSet":         {List, Singleton},
	"java.util.Collections$EmptyList":            {List, Empty},
	"java.util.Collections$EmptySet":             {List, Empty},
	"java.util.HashMap":                          {Map, Mutable},
	"java.util.LinkedHashMap":                    {Map, Mutable},
	"java.util.Hashtable":                        {Map, Mutable},
	"java.util.concurrent.ConcurrentHashMap":     {Map, Mutable},
	"java.util.TreeMap":                          {Map, Sorted},
	"java.util.concurrent.ConcurrentSkipListMap": {Map, Sorted},
	"java.util.ImmutableCollections$Map1":        {Map, Immutable},
	"java.util.ImmutableCollections$MapN":        {Map, Immutable},
	"java.util.Collections$SingletonMap":         {Map, Singleton},
	"java.util.Collections$EmptyMap":             {Map, Empty},

	unmodifiable + "Collection":       {List, Unmodifiable},
	unmodifiable + "List":             {List, Unmodifiable},
	unmodifiable + "RandomAccessList": {List, Unmodifiable},
	unmodifiable + "Set":              {List, Unmodifiable},
	unmodifiable + "SortedSet":        {List, Unmodifiable},
	unmodifiable + "NavigableSet":     {List, Unmodifiable},
	unmodifiable + "Map":              {Map, Unmodifiable},
	unmodifiable + "SortedMap":        {Map, Unmodifiable},
	unmodifiable + "NavigableMap":     {Map, Unmodifiable},

	RegularEnumSet: {List, OfEnum},
	JumboEnumSet:   {List, OfEnum},
	EnumMap:        {Map, OfEnum},
}

// classOption is a tag option that picks a class for a slice, a map or a time.
type classOption struct {
	kind  Kind
	class string
}

var classOptions = map[string]classOption{
	"array":                 {kind: Array},
	"arraylist":             {List, "java.util.ArrayList"},
	"linkedlist":            {List, "java.util.LinkedList"},
	"set":                   {List, "java.util.HashSet"},
	"hashset":               {List, "java.util.HashSet"},
	"linkedhashset":         {List, "java.util.LinkedHashSet"},
	"treeset":               {List, "java.util.TreeSet"},
	"hashmap":               {Map, "java.util.HashMap"},
	"linkedhashmap":         {Map, "java.util.LinkedHashMap"},
	"treemap":               {Map, "java.util.TreeMap"},
	"concurrenthashmap":     {Map, "java.util.concurrent.ConcurrentHashMap"},
	"vector":                {List, "java.util.Vector"},
	"arraydeque":            {List, "java.util.ArrayDeque"},
	"copyonwritearraylist":  {List, "java.util.concurrent.CopyOnWriteArrayList"},
	"copyonwritearrayset":   {List, "java.util.concurrent.CopyOnWriteArraySet"},
	"hashtable":             {Map, "java.util.Hashtable"},
	"concurrentskiplistmap": {Map, "java.util.concurrent.ConcurrentSkipListMap"},
	"timestamp":             {Date, sqlTimestamp},
	"instant":               {Instant, Instant.Class()},
	"localdate":             {LocalDate, LocalDate.Class()},
	"localdatetime":         {LocalDateTime, LocalDateTime.Class()},
	"localtime":             {LocalTime, LocalTime.Class()},
	"offsetdatetime":        {OffsetDateTime, OffsetDateTime.Class()},
	"zoneddatetime":         {ZonedDateTime, ZonedDateTime.Class()},
	"enumset":               {List, RegularEnumSet},
	"enummap":               {Map, EnumMap},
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
