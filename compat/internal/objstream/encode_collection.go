package objstream

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// loadFactor is the bits of the float 0.75, the default of each hash table.
const loadFactor = 0x3f400000

func (e *encoder) collection(t *schema.Type, v reflect.Value) (err error) {
	if t.Base == "" {
		e.lastCollection, err = e.plainCollection(t, t.Class, v)
		return err
	}
	if !strings.HasPrefix(t.Class, viewClass) { // Kryo's schema knows only its elements
		return fmt.Errorf("%s extends a collection, and cannot be written inside one that Kryo leaves to Java serialization", t.Class)
	}
	name := strings.Replace(t.Class, "RandomAccess", "", 1) // as its writeReplace does
	if e.format == River {
		e.buf = append(e.buf, riverIDs[name])
		e.newHandle()
	} else {
		e.jdkObject(name)
	}
	handle, err := e.plainCollection(t, t.Base, v)
	if e.format == Serialization && name == viewClass+"List" {
		e.reference(handle) // it has the list in a second field
	}
	return err
}

func (e *encoder) plainCollection(t *schema.Type, name string, v reflect.Value) (handle int, err error) {
	if name == schema.RegularEnumSet || name == schema.JumboEnumSet {
		name = enumSetClass
	}
	if jdkClasses[e.format][name] == nil {
		return 0, fmt.Errorf("a %s can be decoded, but not encoded", name)
	}
	items, err := e.arrange(t, name, v)
	if err != nil {
		return 0, err
	}
	id := riverIDs[name]
	if e.format != River || riverBuiltins[id].shape < elements {
		return e.jdkObject(name), e.collectionBody(items)
	}
	e.riverLength(riverCollection, items.n)
	e.buf = append(e.buf, id)
	if name == enumSetClass || name == enumMap {
		e.class(e.enumClass(items.keyType().Class))
	}
	return e.newHandle(), e.items(items)
}

// collectionBody writes the fields and the custom data of a collection class, as
// they are after its default constructor and an add or a put for each item.
func (e *encoder) collectionBody(items items) error {
	switch items.class {
	case copyOnWriteSet:
		items.class = copyOnWriteList
		e.jdkObject(items.class)
		return e.collectionBody(items)
	case enumSetClass:
		e.classObject(e.enumClass(items.keyType().Class))
		array := func() int { return e.array(&class{name: enumBaseClass}, items.n) }
		if items.n == 0 { // all empty sets share one
			e.once(schema.Interned{Class: enumSetClass}, array)
		} else {
			array()
		}
		return e.items(items)
	}
	trailingNulls := e.beforeItems(items)
	if err := e.items(items); err != nil {
		return err
	}
	for range trailingNulls {
		e.null()
	}
	e.endCustom()
	if items.class == linkedHashMap {
		e.buf = append(e.buf, 0) // accessOrder
	}
	return nil
}

func (e *encoder) beforeItems(items items) (trailingNulls int) {
	n, capacity := items.n, capacityOf(items.class, items.n)
	switch items.class {
	case arrayList:
		e.int32(n)
		e.intBlock(n)
	case vector:
		e.int32(0) // capacityIncrement
		e.int32(n)
		e.array(objectClass, capacity)
		return capacity - n
	case hashSet, linkedHashSet:
		e.intBlock(capacity, loadFactor, n)
	case hashMap, linkedHashMap, hashtable:
		threshold := capacity * 3 / 4
		if n == 0 && items.class != hashtable {
			threshold = 0 // the table is made at the first put
		}
		e.int32(loadFactor)
		e.int32(threshold)
		e.intBlock(capacity, n)
	case treeSet, treeMap:
		e.null() // the comparator
		e.intBlock(n)
	case skipListMap:
		e.null()
		return 1
	case enumMap:
		e.classObject(e.enumClass(items.keyType().Class))
		e.intBlock(n)
	case concurrentHashMap:
		e.segments()
		return 2
	default:
		e.intBlock(n)
	}
	return 0
}

// segments writes the unused locks that a ConcurrentHashMap keeps for Java 7.
func (w *writer) segments() {
	const count, shift = 16, 28
	w.int32(count - 1)
	w.int32(shift)
	w.array(jdkClasses[w.format][segmentClass], count)
	for range count {
		w.jdkObject(segmentClass)
		w.jdkObject(locksPackage + "ReentrantLock$NonfairSync")
		w.int32(0) // state
		w.int32(loadFactor)
	}
}

func (e *encoder) items(items items) error {
	for i := range items.n {
		if items.keys == nil {
			if err := e.element(items, items.src.Index(i)); err != nil {
				return schema.InElement(i, err)
			}
			continue
		}
		k := items.keys[i]
		if err := e.resolved(k.t, k.v); err != nil {
			return schema.InElement(i, err)
		}
		if items.t.Kind != schema.Map {
			continue
		}
		if err := e.element(items, items.src.MapIndex(k.v)); err != nil {
			return schema.InEntry(k.v, err)
		}
	}
	return nil
}

// element writes a list's element or a map's value.
func (e *encoder) element(items items, v reflect.Value) error {
	t, v, err := e.schema.Resolve(items.t.Elem, v)
	if err != nil {
		return err
	}
	switch items.class {
	case arrayDeque, hashtable, concurrentHashMap, skipListMap:
		if t == nil {
			return errNoNull(items.class)
		}
	}
	return e.resolved(t, v)
}

func errNoNull(class string) error {
	return fmt.Errorf("a %s cannot hold null", strings.TrimSuffix(class, "$SerializationProxy"))
}
