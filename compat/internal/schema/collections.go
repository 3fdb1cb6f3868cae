package schema

import (
	"maps"
	"slices"
	"strings"
)

// Collection describes a collection class or interface of the JDK.
type Collection struct {
	Kind   Kind // List, which includes sets and queues, or Map
	Family Family
	// Option is the tag option that makes Go write the class or, for an abstract
	// one, a class that fits it. List and Map need none.
	Option string
	// Implied says that Option also tells the codecs that this is what the field declares.
	Implied bool
	// Storage and Fields say where Java serialization keeps the contents.
	Storage Storage
	Fields  []string

	supertypes []string
}

// Family groups the collection classes that Kryo writes alike.
type Family uint8

// The families.
const (
	Mutable   Family = iota // ArrayList, HashMap and most others
	Sorted                  // has a comparator
	Immutable               // List.of and its kin, which hold no null
	Singleton               // Collections.singletonList and its kin
	Empty                   // Collections.emptyList and its kin
	View                    // Collections.unmodifiableList and its kin, which wrap another collection
	OfEnum                  // EnumSet and EnumMap
	KeySet                  // ConcurrentHashMap.newKeySet
	StandIn                 // what only Java serialization writes, in place of a class or as its superclass
	Abstract                // a declaration, and never the class of a value
)

// Storage is how Java serialization writes a collection's contents.
type Storage uint8

// The forms of storage.
const (
	Inherited       Storage = iota // as its superclass or its stand-in does
	Counted                        // a block that ends with the size, then the contents
	EndedByNull                    // the contents, then null
	EndedByTwoNulls                // the contents, then null twice
	Delegated                      // in the array or the collection that the field holds
	InFields                       // one value in each field
	PartOfArray                    // in the first field's array, as many as the second says
	Repeated                       // the first field's value, as often as the second says
	KeysOf                         // the keys of the map that the field holds
)

// The collection classes that need special care.
const (
	RegularEnumSet    = "java.util.RegularEnumSet"
	JumboEnumSet      = "java.util.JumboEnumSet" // for an enum of more than 64 constants
	EnumMap           = "java.util.EnumMap"
	ConcurrentHashMap = "java.util.concurrent.ConcurrentHashMap"

	unmodifiable = "java.util.Collections$Unmodifiable"
	hashSet      = "java.util.HashSet"
	hashMap      = "java.util.HashMap"
	arrayList    = "java.util.ArrayList"
	linkedList   = "java.util.LinkedList"
)

// collectionTable is the one list of the collections that the codecs know. A name
// that starts with a capital, or with "concurrent", is in java.util. A supertype
// comes before its subtypes. An option in parentheses is not Implied.
var collectionTable = []struct {
	class, supertypes string
	family            Family
	option            string
	storage           Storage
	fields            string
}{
	{"Collection", "", Abstract, "()", 0, ""},
	{"AbstractCollection", "Collection", Abstract, "()", 0, ""},
	{"List", "Collection", Abstract, "", 0, ""},
	{"AbstractList", "List AbstractCollection", Abstract, "()", 0, ""},
	{"Queue", "Collection", Abstract, "(linkedlist)", 0, ""},
	{"Deque", "Queue", Abstract, "(linkedlist)", 0, ""},
	{"Set", "Collection", Abstract, "set", 0, ""},
	{"AbstractSet", "Set AbstractCollection", Abstract, "(set)", 0, ""},
	{"SortedSet", "Set", Abstract, "(treeset)", 0, ""},
	{"NavigableSet", "SortedSet", Abstract, "(treeset)", 0, ""},
	{"EnumSet", "AbstractSet", Abstract, "enumset", 0, ""},
	{"Map", "", Abstract, "", 0, ""},
	{"AbstractMap", "Map", Abstract, "()", 0, ""},
	{"SortedMap", "Map", Abstract, "(treemap)", 0, ""},
	{"NavigableMap", "SortedMap", Abstract, "(treemap)", 0, ""},
	{"concurrent.ConcurrentMap", "Map", Abstract, "(concurrenthashmap)", 0, ""},

	{"ArrayList", "AbstractList", Mutable, "arraylist", Counted, ""},
	{"LinkedList", "AbstractList Deque", Mutable, "linkedlist", Counted, ""},
	{"Vector", "AbstractList", Mutable, "vector", PartOfArray, "elementData elementCount"},
	{"ArrayDeque", "AbstractCollection Deque", Mutable, "arraydeque", Counted, ""},
	{"concurrent.CopyOnWriteArrayList", "List", Mutable, "copyonwritearraylist", Counted, ""},
	{"HashSet", "AbstractSet", Mutable, "hashset", Counted, ""},
	{"LinkedHashSet", "HashSet", Mutable, "linkedhashset", Inherited, ""},
	{"TreeSet", "AbstractSet NavigableSet", Sorted, "treeset", Counted, ""},
	{"concurrent.CopyOnWriteArraySet", "AbstractSet", Mutable, "copyonwritearrayset", Delegated, "al"},
	{"HashMap", "AbstractMap", Mutable, "hashmap", Counted, ""},
	{"LinkedHashMap", "HashMap", Mutable, "linkedhashmap", Inherited, ""},
	{"Hashtable", "Map", Mutable, "hashtable", Counted, ""},
	{"TreeMap", "AbstractMap NavigableMap", Sorted, "treemap", Counted, ""},
	{"EnumMap", "AbstractMap", OfEnum, "enummap", Counted, ""},
	{"concurrent.ConcurrentHashMap", "AbstractMap concurrent.ConcurrentMap", Mutable, "concurrenthashmap", EndedByTwoNulls, ""},
	{"concurrent.ConcurrentSkipListMap", "AbstractMap concurrent.ConcurrentMap NavigableMap", Sorted, "concurrentskiplistmap", EndedByNull, ""},

	// Go has no tag option for the others, so it reads them but no field may declare one.
	{"RegularEnumSet", "EnumSet", OfEnum, "", Inherited, ""},
	{"JumboEnumSet", "EnumSet", OfEnum, "", Inherited, ""},
	{"EnumSet$SerializationProxy", "Set", StandIn, "", Delegated, "elements"},
	{"Stack", "Vector", Mutable, "", Inherited, ""},
	{"IdentityHashMap", "AbstractMap", Mutable, "", Counted, ""},
	{"concurrent.ConcurrentLinkedQueue", "AbstractCollection Queue", Mutable, "", EndedByNull, ""},
	{"concurrent.LinkedBlockingQueue", "AbstractCollection Queue", Mutable, "", EndedByNull, ""},
	{"Arrays$ArrayList", "AbstractList", Mutable, "", Delegated, "a"},

	{"ImmutableCollections$List12", "List", Immutable, "", Inherited, ""},
	{"ImmutableCollections$ListN", "List", Immutable, "", Inherited, ""},
	{"ImmutableCollections$SubList", "List", Immutable, "", Inherited, ""},
	{"ImmutableCollections$Set12", "Set", Immutable, "", Inherited, ""},
	{"ImmutableCollections$SetN", "Set", Immutable, "", Inherited, ""},
	{"ImmutableCollections$Map1", "Map", Immutable, "", Inherited, ""},
	{"ImmutableCollections$MapN", "Map", Immutable, "", Inherited, ""},
	{"CollSer", "Collection", StandIn, "", Counted, ""}, // a map too, if its tag says so

	{"Collections$SingletonList", "List", Singleton, "", InFields, "element"},
	{"Collections$SingletonSet", "Set", Singleton, "", InFields, "element"},
	{"Collections$SingletonMap", "Map", Singleton, "", InFields, "k v"},
	{"Collections$EmptyList", "List", Empty, "", InFields, ""},
	{"Collections$EmptySet", "Set", Empty, "", InFields, ""},
	{"Collections$EmptyMap", "Map", Empty, "", InFields, ""},
	{"Collections$CopiesList", "List", Mutable, "", Repeated, "element n"},

	{"Collections$UnmodifiableCollection", "Collection", View, "", Delegated, "c"},
	{"Collections$UnmodifiableList", "List", View, "", Inherited, ""},
	{"Collections$UnmodifiableRandomAccessList", "List", View, "", Inherited, ""},
	{"Collections$UnmodifiableSet", "Set", View, "", Inherited, ""},
	{"Collections$UnmodifiableSortedSet", "SortedSet", View, "", Inherited, ""},
	{"Collections$UnmodifiableNavigableSet", "NavigableSet", View, "", Inherited, ""},
	{"Collections$UnmodifiableMap", "Map", View, "", Delegated, "m"},
	{"Collections$UnmodifiableSortedMap", "SortedMap", View, "", Inherited, ""},
	{"Collections$UnmodifiableNavigableMap", "NavigableMap", View, "", Inherited, ""},
	{"Collections$SynchronizedCollection", "Collection", View, "", Delegated, "c"},
	{"Collections$SynchronizedList", "List", View, "", Inherited, ""},
	{"Collections$SynchronizedRandomAccessList", "List", View, "", Inherited, ""},
	{"Collections$SynchronizedSet", "Set", View, "", Inherited, ""},
	{"Collections$SynchronizedSortedSet", "SortedSet", View, "", Inherited, ""},
	{"Collections$SynchronizedNavigableSet", "NavigableSet", View, "", Inherited, ""},
	{"Collections$SynchronizedMap", "Map", View, "", Delegated, "m"},
	{"Collections$SynchronizedSortedMap", "SortedMap", View, "", Inherited, ""},
	{"Collections$SynchronizedNavigableMap", "NavigableMap", View, "", Inherited, ""},
	{"Collections$CheckedCollection", "Collection", View, "", Delegated, "c"},
	{"Collections$CheckedList", "List", View, "", Inherited, ""},
	{"Collections$CheckedRandomAccessList", "List", View, "", Inherited, ""},
	{"Collections$CheckedSet", "Set", View, "", Inherited, ""},
	{"Collections$CheckedSortedSet", "SortedSet", View, "", Inherited, ""},
	{"Collections$CheckedNavigableSet", "NavigableSet", View, "", Inherited, ""},
	{"Collections$CheckedMap", "Map", View, "", Delegated, "m"},
	{"Collections$CheckedSortedMap", "SortedMap", View, "", Inherited, ""},
	{"Collections$CheckedNavigableMap", "NavigableMap", View, "", Inherited, ""},

	{"concurrent.ConcurrentHashMap$KeySetView", "Set", KeySet, "", Inherited, ""},
	{"concurrent.ConcurrentHashMap$CollectionView", "Collection", StandIn, "", KeysOf, "map"},

	// Kotlin's emptyList() and its kin, which Kryo writes with a length.
	{"kotlin.collections.EmptyList", "List", Mutable, "", InFields, ""},
	{"kotlin.collections.EmptySet", "Set", Mutable, "", InFields, ""},
	{"kotlin.collections.EmptyMap", "Map", Mutable, "", InFields, ""},
}

// Collections has the classes that a payload can name.
var Collections = indexCollections(func(c Collection) bool { return c.Family != Abstract })

// Declarable has the classes and interfaces that a field or a subclass can declare.
var Declarable = indexCollections(func(c Collection) bool { return c.Family == Abstract || c.Option != "" })

func indexCollections(keep func(Collection) bool) map[string]Collection {
	all := make(map[string]Collection)
	qualified := func(name string) string {
		if first, _, found := strings.Cut(name, "."); found && first != "concurrent" {
			return name
		}
		return "java.util." + name
	}
	for _, row := range collectionTable {
		class, option := qualified(row.class), strings.Trim(row.option, "()")
		c := Collection{List, row.family, option, option == row.option, row.storage, strings.Fields(row.fields), []string{class}}
		for super := range strings.FieldsSeq(row.supertypes) {
			c.supertypes = append(c.supertypes, all[qualified(super)].supertypes...)
		}
		if c.Is("java.util.Map") {
			c.Kind = Map
		}
		all[class] = c
	}
	maps.DeleteFunc(all, func(_ string, c Collection) bool { return !keep(c) })
	return all
}

// Is reports whether Java can assign the collection to a variable of the declared class.
func (c Collection) Is(declared string) bool { return slices.Contains(c.supertypes, declared) }

// HutoolMapWrapper is the superclass of Hutool's JSONObject. Its one field is a
// map, which its writeObject method writes a second time.
const HutoolMapWrapper = "cn.hutool.core.map.MapWrapper"
