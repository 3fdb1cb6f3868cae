package javaclass

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// InJDK reports whether a class is the JDK's own, and so on no classpath.
func InJDK(class string) bool { return strings.HasPrefix(class, "java.") }

// Primitives has the kind of each of Java's primitive types.
var Primitives = map[string]schema.Kind{
	"boolean": schema.Boolean, "byte": schema.Byte, "short": schema.Short, "char": schema.Char,
	"int": schema.Int, "long": schema.Long, "float": schema.Float, "double": schema.Double,
}

// Scalar returns the type of a class of the JDK that holds one value, or nil.
func Scalar(class string) *schema.Type {
	if t := schema.Natural(class); t != nil && t.Kind <= schema.Enum && t.Class == class {
		return t
	}
	return nil
}

// openTypes are the JDK's supertypes of several classes that the codecs carry.
var openTypes = map[string]bool{
	"java.lang.Object": true, "java.io.Serializable": true, "java.lang.Comparable": true, "java.lang.Cloneable": true,
	"java.lang.Number": true, "java.lang.CharSequence": true, "java.lang.Enum": true, "java.lang.Record": true,
	"java.lang.Iterable": true, "java.util.Comparator": true, "java.time.temporal.Temporal": true, "java.time.temporal.TemporalAccessor": true,
}

// IsOpen reports whether a class is Object, or another of the JDK's that says
// as little about its objects.
func IsOpen(class string) bool { return openTypes[class] }

// Collection is a collection class or interface of the JDK.
type Collection struct {
	Kind   schema.Kind // List or Map
	Option string      // the tag option that makes Go write a class that fits
	// Implied says that the option also stands for the declaration itself.
	Implied bool
}

var collections = map[string]Collection{
	"java.util.List":               {schema.List, "", true},
	"java.util.Collection":         {schema.List, "", false},
	"java.util.AbstractCollection": {schema.List, "", false},
	"java.util.AbstractList":       {schema.List, "", false},
	"java.util.ArrayList":          {schema.List, "arraylist", true},
	"java.util.LinkedList":         {schema.List, "linkedlist", true},
	"java.util.Vector":             {schema.List, "vector", true},
	"java.util.ArrayDeque":         {schema.List, "arraydeque", true},
	"java.util.Queue":              {schema.List, "linkedlist", false},
	"java.util.Deque":              {schema.List, "linkedlist", false},
	"java.util.Set":                {schema.List, "set", true},
	"java.util.AbstractSet":        {schema.List, "set", false},
	"java.util.HashSet":            {schema.List, "hashset", true},
	"java.util.LinkedHashSet":      {schema.List, "linkedhashset", true},
	"java.util.TreeSet":            {schema.List, "treeset", true},
	"java.util.SortedSet":          {schema.List, "treeset", false},
	"java.util.NavigableSet":       {schema.List, "treeset", false},
	"java.util.EnumSet":            {schema.List, "enumset", true},

	"java.util.Map":           {schema.Map, "", true},
	"java.util.AbstractMap":   {schema.Map, "", false},
	"java.util.HashMap":       {schema.Map, "hashmap", true},
	"java.util.LinkedHashMap": {schema.Map, "linkedhashmap", true},
	"java.util.TreeMap":       {schema.Map, "treemap", true},
	"java.util.SortedMap":     {schema.Map, "treemap", false},
	"java.util.NavigableMap":  {schema.Map, "treemap", false},
	"java.util.Hashtable":     {schema.Map, "hashtable", true},
	"java.util.EnumMap":       {schema.Map, "enummap", true},

	"java.util.concurrent.CopyOnWriteArrayList":  {schema.List, "copyonwritearraylist", true},
	"java.util.concurrent.CopyOnWriteArraySet":   {schema.List, "copyonwritearrayset", true},
	"java.util.concurrent.ConcurrentSkipListMap": {schema.Map, "concurrentskiplistmap", true},
	"java.util.concurrent.ConcurrentHashMap":     {schema.Map, "concurrenthashmap", true},
	"java.util.concurrent.ConcurrentMap":         {schema.Map, "concurrenthashmap", false},
}

// CollectionOf describes a collection of the JDK. The kind is 0 for another class.
func CollectionOf(class string) Collection {
	if c, ok := collections[class]; ok {
		return c
	}
	return Collection{Kind: schema.Collections[class].Kind}
}

// Contents returns the type arguments of a collection of the JDK, which are
// Object if the declaration has none. A list has no key.
func Contents(t *classfile.Type) (key, elem *classfile.Type) {
	switch isMap := CollectionOf(t.Name).Kind == schema.Map; {
	case isMap && len(t.Args) == 2:
		return t.Args[0], t.Args[1]
	case isMap:
		return classfile.Object, classfile.Object
	case len(t.Args) == 1:
		return nil, t.Args[0]
	default:
		return nil, classfile.Object
	}
}

// jdkEnums are those that payloads often hold, beside TimeUnit.
var jdkEnums = map[string][]string{
	"java.time.DayOfWeek":    {"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"},
	"java.math.RoundingMode": {"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"},
}

func jdkEnum(name string) *classfile.Class {
	c := &classfile.Class{
		Name:       name,
		SimpleName: name[strings.LastIndexByte(name, '.')+1:],
		Flags:      classfile.Public | classfile.Final | classfile.Enum,
		Super:      classfile.Named("java.lang.Enum"),
	}
	for _, constant := range jdkEnums[name] {
		c.Constants = append(c.Constants, classfile.Constant{Name: constant, Class: name})
	}
	return c
}
