package objstream

import "strings"

// The tags of version 4 of River. Strings, arrays and collections have four tags
// in a row, for a length in 0, 1, 2 and 4 bytes. The last two have four more
// for writeUnshared.
const (
	riverVersion = 4

	riverNull          = 0x01
	riverReferenceFar  = 0x02
	riverObject        = 0x04
	riverObjectOnce    = 0x05
	riverClassFar      = 0x06
	riverPlain         = 0x07
	riverProxy         = 0x08
	riverSerializable  = 0x09
	riverExternal      = 0x0a
	riverEnum          = 0x0c
	riverArrayClass    = 0x0d
	riverClassClass    = 0x15
	riverObjectClass   = 0x16
	riverBlock         = 0x32 // three tags, for a length in 1, 2 and 4 bytes
	riverEnd           = 0x35
	riverWriteObject   = 0x38
	riverReferenceNear = 0x39 // two tags, for a distance in 1 and 2 bytes
	riverClassNear     = 0x3b // likewise
	riverString        = 0x3d
	riverArray         = 0x41
	riverBox           = 0x49 // one tag for each of riverBoxCodes
	riverTrue          = 0x50
	riverFalse         = 0x51
	riverCollection    = 0x52

	riverFirstLateID = 0x77 // version 2 lacked the ids from here on
	riverBoxCodes    = "BSIJCFD"
)

var riverLengthSizes = [...]int{0, 1, 2, 4}

// riverShape says what follows the id of a class where a value is expected.
type riverShape uint8

const (
	bare      riverShape = iota // nothing: it is the Class itself
	constant                    // nothing: it is the one instance
	oneValue                    // a value
	view                        // the collection that it wraps
	twoValues                   // two values
	elements                    // after a collection's length, that many values
	entries                     // twice as many
	nCopies                     // one value, which stands for them all
	enumSetOf                   // the enum's class, then as elements
	enumMapOf                   // the enum's class, then as entries
)

// builtin is a class that River names with one byte.
type builtin struct {
	class *class
	shape riverShape
}

var riverBuiltins, riverIDs = func() (builtins [256]builtin, ids map[string]byte) {
	ids = make(map[string]byte)
	add := func(id byte, shape riverShape, prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			c := &class{name: prefix + name, height: 1, checked: true}
			c.array = &class{name: arrayName(c.name), kind: arrayClass, checked: true}
			builtins[id], ids[c.name] = builtin{c, shape}, id
			id++
		}
	}
	add(0x14, bare, "java.lang.", "String Class Object Enum")
	add(0x18, bare, "[", "Z B S I J C F D")
	add(0x20, bare, "", "boolean byte short int long char float double void")
	add(0x29, bare, "java.lang.", "Boolean Byte Short Integer Long Character Float Double Void")
	add(0x5a, elements, "java.util.", "ArrayList LinkedList")
	add(0x5c, oneValue, collectionsClass, "SingletonList")
	add(0x5d, constant, collectionsClass, "EmptyList")
	add(0x61, oneValue, collectionsClass, "SingletonSet")
	add(0x62, constant, collectionsClass, "EmptySet")
	add(0x63, entries, "java.util.", "IdentityHashMap")
	add(0x68, twoValues, collectionsClass, "SingletonMap")
	add(0x69, constant, collectionsClass, "EmptyMap")
	add(0x6a, enumSetOf, "java.util.", "EnumSet$SerializationProxy")
	add(0x6b, bare, "java.util.", "EnumSet")
	add(0x6c, enumMapOf, "java.util.", "EnumMap")
	add(0x6d, bare, "java.util.Abstract", "Collection Set List Queue SequentialList")
	add(0x73, bare, "java.util.concurrent.CopyOnWriteArray", "List Set")
	add(0x75, elements, "java.util.", "Vector Stack")
	add(0x77, twoValues, "org.jboss.marshalling.", "Pair")
	add(0x78, elements, "java.util.", "ArrayDeque")
	add(0x79, constant, collectionsClass, "ReverseComparator")
	add(0x7a, oneValue, collectionsClass, "ReverseComparator2")
	add(0x7b, nCopies, collectionsClass, "CopiesList")
	add(0x7c, view, viewClass, "Collection List Map Set SortedSet SortedMap Map$UnmodifiableEntrySet")

	// These two are written as objects, but never described.
	list, set := builtins[0x73].class, builtins[0x74].class
	list.kind, set.kind, set.fields = writeObjectClass, serializableClass, []field{{"al", objectCode}}

	// River reads these ids, which its older releases wrote, but describes the classes.
	written := ids
	ids = make(map[string]byte)
	add(0x5e, elements, "java.util.", "HashSet LinkedHashSet")
	add(0x64, entries, "java.util.", "HashMap Hashtable LinkedHashMap")
	return builtins, written
}()

var (
	stringClass = riverBuiltins[riverIDs["java.lang.String"]].class
	objectClass = riverBuiltins[riverObjectClass].class
)

// proxyName stands for the name of a dynamic proxy's class, which no stream has.
const proxyName = "java.lang.reflect.Proxy"
