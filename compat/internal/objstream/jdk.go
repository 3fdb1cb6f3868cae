package objstream

import (
	"slices"
	"strings"
)

// The classes of the JDK that the code mentions more than once.
const (
	bigIntegerClass = "java.math.BigInteger"
	timestampClass  = "java.sql.Timestamp"
	timeClass       = "java.time.Ser"
	enumBaseClass   = "java.lang.Enum"

	collectionsClass = "java.util.Collections$"
	viewClass        = collectionsClass + "Unmodifiable"
	copiesClass      = collectionsClass + "CopiesList"
	immutableClass   = "java.util.CollSer" // stands in for List.of, Set.of and Map.of
	enumSetClass     = "java.util.EnumSet$SerializationProxy"

	arrayList         = "java.util.ArrayList"
	linkedList        = "java.util.LinkedList"
	arrayDeque        = "java.util.ArrayDeque"
	vector            = "java.util.Vector"
	hashSet           = "java.util.HashSet"
	linkedHashSet     = "java.util.LinkedHashSet"
	treeSet           = "java.util.TreeSet"
	copyOnWriteList   = "java.util.concurrent.CopyOnWriteArrayList"
	copyOnWriteSet    = "java.util.concurrent.CopyOnWriteArraySet"
	hashMap           = "java.util.HashMap"
	linkedHashMap     = "java.util.LinkedHashMap"
	hashtable         = "java.util.Hashtable"
	treeMap           = "java.util.TreeMap"
	enumMap           = "java.util.EnumMap"
	concurrentHashMap = "java.util.concurrent.ConcurrentHashMap"
	skipListMap       = "java.util.concurrent.ConcurrentSkipListMap"

	segmentClass = concurrentHashMap + "$Segment"
	locksPackage = "java.util.concurrent.locks."
)

// jdkClasses describes the JDK's classes that Go writes, for each format.
var jdkClasses = [...]map[string]*class{Serialization: describeJDK(Serialization), River: describeJDK(River)}

func describeJDK(format Format) map[string]*class {
	classes := make(map[string]*class)
	// A field is its type and its name, as in Java.
	add := func(name string, uid int64, kind classKind, super string, fields ...string) {
		parse := func(text string) field {
			declared, name, _ := strings.Cut(text, " ")
			return field{name, primitiveCode(declared)}
		}
		slices.SortFunc(fields, func(a, b string) int { return format.compare(parse(a), parse(b)) })
		c := &class{name: name, uid: uid, kind: kind, super: classes[super]}
		for _, text := range fields {
			declared, _, _ := strings.Cut(text, " ")
			c.fields, c.signatures = append(c.fields, parse(text)), append(c.signatures, signature(declared))
		}
		classes[name] = c
	}
	const plain, custom, number = serializableClass, writeObjectClass, "java.lang.Number"

	add(enumBaseClass, 0, enumClass, "")
	add("java.lang.String", -6849794470754667710, plain, "")
	add("java.lang.Class", 3206093459760846163, plain, "")
	add(number, -8742448824652078965, plain, "")
	add("java.lang.Boolean", -3665804199014368530, plain, "", "boolean value")
	add("java.lang.Character", 3786198910865385080, plain, "", "char value")
	add("java.lang.Byte", -7183698231559129828, plain, number, "byte value")
	add("java.lang.Short", 7515723908773894738, plain, number, "short value")
	add("java.lang.Integer", 1360826667806852920, plain, number, "int value")
	add("java.lang.Long", 4290774380558885855, plain, number, "long value")
	add("java.lang.Float", -2671257302660747028, plain, number, "float value")
	add("java.lang.Double", -9172774392245257468, plain, number, "double value")
	add(bigIntegerClass, -8287574255936472291, custom, number,
		"int bitCount", "int bitLength", "int firstNonzeroByteNum", "int lowestSetBit", "int signum", "[B magnitude")
	add("java.math.BigDecimal", 6108874887143696463, custom, number, "int scale", bigIntegerClass+" intVal")
	add("java.util.UUID", -4856846361193249489, plain, "", "long leastSigBits", "long mostSigBits")
	add("java.util.Date", 7523967970034938905, custom, "")
	add(timestampClass, 2745179027874758501, plain, "java.util.Date", "int nanos")
	add(timeClass, -7683839454370182990, externalizableClass, "")

	add(arrayList, 8683452581122892189, custom, "", "int size")
	add(linkedList, 876323262645176354, custom, "")
	add(arrayDeque, 2340985798034038923, custom, "")
	add(vector, -2767605614048989439, custom, "", "int capacityIncrement", "int elementCount", "[Ljava.lang.Object; elementData")
	add(hashSet, -5024744406713321676, custom, "")
	add(linkedHashSet, -2851667679971038690, plain, hashSet)
	add(treeSet, -2479143000061671589, custom, "")
	add(copyOnWriteList, 8673264195747942595, custom, "")
	add(copyOnWriteSet, 5457747651344034263, plain, "", copyOnWriteList+" al")
	add(enumSetClass, 362491234563181265, plain, "", "java.lang.Class elementType", "[Ljava.lang.Enum; elements")
	add(hashMap, 362498820763181265, custom, "", "float loadFactor", "int threshold")
	add(linkedHashMap, 3801124242820219131, plain, hashMap, "boolean accessOrder")
	add(hashtable, 1421746759512286392, custom, "", "float loadFactor", "int threshold")
	add(treeMap, 919286545866124006, custom, "", "java.util.Comparator comparator")
	add(skipListMap, -8627078645895051609, custom, "", "java.util.Comparator comparator")
	add(enumMap, 458661240069192865, custom, "", "java.lang.Class keyType")

	add(concurrentHashMap, 7249069246763182397, custom, "", "int segmentMask", "int segmentShift", "[L"+segmentClass+"; segments")
	add(locksPackage+"AbstractOwnableSynchronizer", 3737899427754241961, plain, "")
	add(locksPackage+"AbstractQueuedSynchronizer", 7373984972572414691, plain, locksPackage+"AbstractOwnableSynchronizer", "int state")
	add(locksPackage+"ReentrantLock$Sync", -5179523762034025860, plain, locksPackage+"AbstractQueuedSynchronizer")
	add(locksPackage+"ReentrantLock$NonfairSync", 7316153563782823691, plain, locksPackage+"ReentrantLock$Sync")
	add(locksPackage+"ReentrantLock", 7373984872572414699, plain, "", locksPackage+"ReentrantLock$Sync sync")
	add(segmentClass, 2249069246763182397, plain, locksPackage+"ReentrantLock", "float loadFactor")

	add(viewClass+"Collection", 1820017752578914078, plain, "", "java.util.Collection c")
	add(viewClass+"List", -283967356065247728, plain, viewClass+"Collection", "java.util.List list")
	add(viewClass+"Set", -9215047833775013803, plain, viewClass+"Collection")
	add(viewClass+"Map", -1034234728574286014, plain, "", "java.util.Map m")
	return classes
}
