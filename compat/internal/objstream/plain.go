package objstream

import (
	"cmp"
	"reflect"
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// customKey holds what a class's writeObject or writeExternal method added to its
// fields: a list of objects, and of blocks of bytes.
const customKey = "@data"

// contentsFields has the field in which a well-known class that implements Map
// keeps its entries. The other codecs write only those.
var contentsFields = map[string]string{"cn.hutool.json.JSONObject": "raw", "com.alibaba.fastjson.JSONObject": "map"}

// mapCost is about what the smallest Go map takes, in bytes.
const mapCost = 320

// plain decodes a payload with no struct. A subclass of a collection gives its
// contents, without its own fields.
func (f Format) plain(payload []byte) (result any, class string, err error) {
	err = read(f, payload, func(r *reader, v value) (err error) {
		if v.form != nullForm {
			class = r.className(v)
		}
		result, err = r.plain(v)
		return err
	})
	if err != nil {
		return nil, class, err
	}
	return result, class, nil
}

func (r *reader) plain(v value) (result any, err error) {
	if err := r.charge(v); err != nil || v.form == nullForm {
		return nil, err
	}
	if v.form == enumForm {
		return r.text(v)
	}
	name := r.className(v)
	if t := schema.Natural(name); t != nil && t.Kind < schema.Enum && suits(t.Kind, v) {
		dst := reflect.New(t.Go).Elem()
		if err := r.scalar(t.Kind, v, dst); err != nil {
			return nil, err
		}
		return plain.Scalar(t.Kind, dst), nil
	}
	err = r.inside(v, func() (err error) {
		switch s, _ := r.storageOf(v); {
		case v.form == arrayForm || s.Kind == schema.List:
			result, err = r.plainList(r.contentsOf(v, schema.List))
		case s.Kind == schema.Map:
			result, err = r.plainMap(r.contentsOf(v, schema.Map))
		case v.form == objectForm:
			result, err = r.plainObject(name, v)
		default: // one of River's short forms, such as a reversed comparator
			result, err = r.plainList(contents{pos: v.body, n: v.n})
		}
		return err
	})
	return result, cmp.Or(r.err, err)
}

func (r *reader) plainList(c contents) ([]any, error) {
	if c.repeated {
		r.copying++
		defer func() { r.copying-- }()
	}
	if err := r.allocate(c.n, schema.MinCopyCost); err != nil {
		return nil, err
	}
	elements := make([]any, c.n)
	for i := range elements {
		var err error
		if elements[i], err = r.plain(r.element(&c)); err != nil {
			return nil, schema.InElement(i, err)
		}
	}
	return elements, nil
}

func (r *reader) plainMap(c contents) (map[string]any, error) {
	pairs, err := r.plainList(c)
	if err := cmp.Or(err, r.allocate(1, mapCost)); err != nil {
		return nil, err
	}
	entries := make(map[string]any, len(pairs)/2)
	for i := 1; i < len(pairs); i += 2 {
		entries[plain.Key(pairs[i-1])] = pairs[i]
	}
	return entries, nil
}

func (r *reader) plainObject(name string, v value) (map[string]any, error) {
	err := r.allocate(1, mapCost)
	fields := map[string]any{plain.ClassKey: name}
	r.eachMember(v.class, v.body, func(m member) {
		switch {
		case err != nil:
		case m.form == customForm && m.end > m.body:
			data, _ := fields[customKey].([]any) // a superclass's
			fields[customKey], err = r.appendCustom(data, m)
		case m.form != customForm:
			if fields[m.name], err = r.plain(m.value); err != nil {
				err = schema.InField(strconv.Quote(m.name), err)
			}
		}
	})
	if field, known := contentsFields[name]; known {
		if entries, ok := fields[field].(map[string]any); ok {
			return entries, err
		}
	}
	return fields, err
}

func (r *reader) appendCustom(data []any, m member) ([]any, error) {
	for pos := m.body; pos < m.end && r.err == nil; {
		item := r.item(pos)
		element, err := any(plain.Bytes([]byte(item.block))), error(nil)
		if !item.isBlock {
			if element, err = r.plain(r.value(pos)); err != nil {
				return nil, err
			}
		}
		data, pos = append(data, element), item.next
	}
	return data, r.err
}
