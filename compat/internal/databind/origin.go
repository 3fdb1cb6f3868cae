package databind

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// origin is the part of a payload from which an object of an unregistered class
// was decoded into a map[string]any.
//
// Encoding that map needs it for two reasons. The map has lost what Java insists
// on, such as whether an int64 was a long or a Long, and a []any a List or a
// Set. And its "@class" entry proves nothing: a map from outside must not get to
// choose the class that Java instantiates.
type origin struct {
	mapper *Mapper
	doc    *document
	schema *schema.Schema
	node   Node
	class  string
	name   weak.Pointer[byte] // the map's copy of class; another string may get its address once it is freed
}

// origins holds each origin for as long as its map's "@class" string lives. That
// string has bytes of its own, whose address so marks the map and each copy of it.
var origins sync.Map // by that address

// remember returns the class's name, as the value for "@class" that leads back to o.
func remember(o *origin) string {
	const ownBlock = 16 // the allocator may pack smaller ones together, and free them late
	name := append(make([]byte, 0, max(len(o.class), ownBlock)), o.class...)
	address := uintptr(unsafe.Pointer(&name[0]))
	o.name = weak.Make(&name[0])
	origins.Store(address, o)
	runtime.AddCleanup(&name[0], func(o *origin) { origins.CompareAndDelete(address, o) }, o)
	return unsafe.String(&name[0], len(name))
}

// originOf returns nil for a map that names no class. It fails for one whose class
// Decode did not give it: Java would take that for a HashMap.
func originOf(v reflect.Value) (*origin, map[string]any, error) {
	properties, _ := reflect.TypeAssert[map[string]any](v)
	class, _ := properties[classProperty].(string)
	if class == "" {
		return nil, nil, nil
	}
	start := unsafe.StringData(class)
	if o, ok := origins.Load(uintptr(unsafe.Pointer(start))); ok && o.(*origin).name.Value() == start && o.(*origin).class == class {
		return o.(*origin), properties, nil
	}
	if !classLike.MatchString(class) {
		return nil, nil, nil
	}
	return nil, nil, fmt.Errorf("a map has the %s %.200q, but was not decoded from such an object, and data may not choose the class that Java creates; "+
		"use a struct with that JavaClass, or delete the entry", classProperty, class)
}

// anything is the type of an any in a collection.
func anything() *schema.Type { return schema.Natural("java.util.ArrayList").Elem }

// restore writes a map as the object that it was decoded from.
func (e *encoder) restore(o *origin, properties map[string]any) (Node, error) {
	if m := o.mapper; m.MessagePack == e.MessagePack && m.Typing == e.Typing && m.Jackson3 == e.Jackson3 {
		return e.respell(o, o.node, properties)
	}
	body, err := e.respellObject(o, Node{}, properties, true) // another codec spells values otherwise
	return e.withClass(o.class, body), err
}

// respell writes a value in the form of n, which stood in its place.
func (e *encoder) respell(o *origin, n Node, value any) (Node, error) {
	if e.depth++; e.depth > schema.MaxDepth {
		return Node{}, schema.ErrTooDeep
	}
	defer func() { e.depth-- }()
	d := decoder{Mapper: o.mapper, document: o.doc, schema: o.schema, trial: true}
	var was any
	if err := d.value(anything(), true, n, reflect.ValueOf(&was).Elem()); err != nil {
		return Node{}, err
	}
	if reflect.DeepEqual(was, value) || isNaN(was) && isNaN(value) {
		return o.doc.tree(n), nil
	}
	t, v, err := e.schema.Resolve(anything(), reflect.ValueOf(&value).Elem())
	if err != nil || t == nil {
		return Node{}, err
	}
	class, body := d.classOf(anything(), n)
	if !alike(was, value) {
		return e.value(t, true, v)
	}
	switch value := value.(type) {
	case map[string]any:
		body, err = e.respellObject(o, body, value, value[classProperty] == class)
	case []any:
		body, err = e.respellArray(o, body, value)
	default:
		body, err = e.body(t, v)
	}
	if class == "" {
		return body, err
	}
	return e.withClass(o.doc.idOf(n), body), err
}

func isNaN(value any) bool {
	f, ok := value.(float64)
	return ok && math.IsNaN(f)
}

// alike reports whether a value can be of the Java class that another was.
func alike(was, value any) bool {
	switch was := was.(type) {
	case int32:
		if _, ok := value.(int64); ok {
			return true // a long that was small
		}
	case map[string]any:
		value, ok := value.(map[string]any)
		return ok && reflect.DeepEqual(was[classProperty], value[classProperty])
	}
	return reflect.TypeOf(was) == reflect.TypeOf(value)
}

// idOf returns the name of n's class as the payload has it.
func (d *document) idOf(n Node) string {
	_, n, isProperty := d.cutClassProperty(n)
	items := d.items(Node{Text: n.Text})
	for i := int32(1); isProperty && i < 2*n.class; i++ {
		items.skip()
	}
	return items.next().Text
}

// respellObject keeps the order of the properties that n has, and adds the others.
func (e *encoder) respellObject(o *origin, n Node, properties map[string]any, holdsClass bool) (Node, error) {
	left := maps.Clone(properties)
	if holdsClass {
		delete(left, classProperty)
	}
	object := Node{Kind: Object}
	add := func(name string, was Node) error {
		value, err := e.respell(o, was, left[name])
		if err != nil {
			return schema.InEntry(reflect.ValueOf(name), err)
		}
		key, err := stringNode(name)
		if delete(left, name); value.Kind != Null || e.WritesNulls() {
			object.Items = append(object.Items, key, value)
		}
		return err
	}
	items := o.doc.items(n)
	for range n.properties() {
		if err := add(items.name().Text, items.next()); err != nil {
			return Node{}, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if err := add(name, Node{}); err != nil {
			return Node{}, err
		}
	}
	return object, nil
}

// respellArray gives elements beyond those of n the form of its last.
func (e *encoder) respellArray(o *origin, n Node, elems []any) (Node, error) {
	array, items := Node{Kind: Array, Items: make([]Node, len(elems))}, o.doc.items(n)
	var was Node
	for i, elem := range elems {
		if i < int(n.Int) {
			was = items.next()
		}
		var err error
		if array.Items[i], err = e.respell(o, was, elem); err != nil {
			return Node{}, schema.InElement(i, err)
		}
	}
	return array, nil
}
