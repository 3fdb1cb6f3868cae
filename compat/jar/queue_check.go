package jar

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/infer"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/internal/expand"
	"github.com/rdelay/rdelay/internal/format"
)

func isCollection(class string) bool { return schema.Collections[class].Kind != 0 }

func contradiction(cause string, args ...any) error {
	return fmt.Errorf("%w: %w", format.ErrContradicts, fmt.Errorf(cause, args...))
}

// checkClass accepts any class where the queue has several, since its consumers then take a supertype.
func (q *queueEncoder) checkClass(class string) error {
	expected := q.known.Class
	if len(q.sample.classes) == 1 && isCollection(q.sample.classes[0]) && !q.recorded.Known() {
		expected = q.sample.classes[0]
	}
	if class == "" || expected == "" || class == expected || isCollection(class) && schema.Collections[class].Kind == schema.Collections[expected].Kind {
		return nil
	}
	if c, err := q.loader.Load(class); err == nil && c.Is(expected) {
		return nil
	}
	return contradiction("the queue's items are of %s, not of %s", javaclass.Printable(expected), javaclass.Printable(class))
}

// checkLayouts refuses a jar whose classes Kryo writes otherwise than those of the record.
func (q *queueEncoder) checkLayouts() error {
	for _, class := range slices.Sorted(maps.Keys(q.recorded.Layouts)) {
		if c, err := q.loader.Load(class); err == nil && !c.IsEnum() {
			if layout, err := c.Fingerprint(); err == nil && !slices.Contains(q.recorded.Layouts[class], layout) {
				return contradiction("the classpath has another version of %s than the queue's record", c.Name)
			}
		}
	}
	return nil
}

func (q *queueEncoder) checkContent(text []byte) error {
	content := q.known.Settings[format.Content]
	if q.known.Settings[format.Typing] == format.NoTyping {
		content = format.JSON
	}
	var err error
	switch content {
	case format.JSON:
		err = json.Unmarshal(text, new(json.RawMessage))
		if err == nil && len(q.sample.payloads) > 0 && q.sample.Settings[format.Content] == format.JSON && !isJSONContainer(text) && !compat.IsNull(text) {
			err = errors.New("it is no object or array")
		}
	case format.Integer:
		_, err = compat.Long().Decode(text)
	case format.Decimal:
		_, err = compat.Double().Decode(text)
	}
	if err != nil {
		return contradiction("the queue's items are %s, and %.40q is not", map[string]string{
			format.JSON: "JSON", format.Integer: "integers", format.Decimal: "numbers",
		}[content], text)
	}
	return nil
}

func (q *queueEncoder) Check(payload []byte) error {
	err := q.check(payload)
	if err != nil && q.other != nil && q.other.check(payload) == nil {
		return nil
	}
	return err
}

func (q *queueEncoder) check(payload []byte) error {
	compression, family := q.known.Split()
	p, err := expand.Default.Expand(payload)
	m := majorityOf([][]byte{payload})
	isText := err == nil && p.IsText() && p.Compression == compression
	switch {
	case !q.known.Known():
		return nil
	case isText && q.isText():
		return q.checkContent(p.Data)
	case isText && family == format.Jackson && json.Valid(p.Data) && p.Format != compat.FormatJSON: // such as null or a number
		return q.checkClass(infer.ClassOf(compat.FormatJackson, p.Data))
	case m.Codec != q.known.Codec:
		return contradiction("the queue's format is %v, and this is %s", q.known, p.Codec())
	}
	if texts := m.texts(); len(texts) > 0 {
		return cmp.Or(q.checkClass(m.Class), q.checkContent(texts[0]))
	}
	return q.checkClass(m.Class)
}
