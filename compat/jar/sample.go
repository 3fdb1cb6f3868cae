package jar

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/infer"
	"github.com/rdelay/rdelay/internal/expand"
	"github.com/rdelay/rdelay/internal/format"
)

// majority is the payloads of a sample that seem to be of its most common codec.
type majority struct {
	// Description has what the first bytes show: the codec, the class and the content.
	format.Description

	payloads [][]byte // uncompressed, and none null
	classes  []string
	strays   int // the payloads that were left out
}

// majorityOf goes by the nulls only if there is nothing else.
func majorityOf(sample [][]byte) (m majority) {
	groups, nullCodec, total := map[string][][]byte{}, "", 0
	for _, payload := range sample {
		p, err := expand.Default.Expand(payload)
		codec := p.Codec()
		if p.IsText() {
			codec = p.Compression + format.Text
		}
		switch isNull := err == nil && compat.IsNull(p.Data); {
		case isNull && !p.IsText():
			nullCodec = codec
		case isNull:
		case err != nil || p.Format == compat.FormatUnknown:
			total++
		default:
			groups[codec], total = append(groups[codec], p.Data), total+1
		}
	}
	for _, codec := range slices.Sorted(maps.Keys(groups)) {
		if 2*len(groups[codec]) >= total && len(groups[codec]) > len(m.payloads) {
			m.Codec, m.payloads = codec, groups[codec]
		}
	}
	if total == 0 {
		m.Codec = nullCodec
	}
	compression, codec := m.Split()
	if codec == format.Text && mostAre(m.payloads, isJacksons) {
		m.Codec, m.payloads = compression+format.Jackson, slices.DeleteFunc(m.payloads, func(p []byte) bool { return !json.Valid(p) })
	}
	m.strays = total - len(m.payloads)
	m.describe()
	return m
}

// describe adds the class and the content.
func (m *majority) describe() {
	if family := m.family(); family != compat.FormatUnknown {
		for _, payload := range m.payloads {
			if class := infer.ClassOf(family, payload); class != "" && !slices.Contains(m.classes, class) {
				m.classes = append(m.classes, class)
			}
		}
	}
	if len(m.classes) == 1 {
		m.Class = m.classes[0]
	}
	switch texts := m.texts(); {
	case len(texts) == 0:
	case mostAre(texts, isJSONContainer):
		m.Description = m.With(format.Content, format.JSON)
	case m.Class != "": // a String of digits is a String like any other
	case allRoundTrip(compat.Long(), texts):
		m.Description = m.With(format.Content, format.Integer)
	case allRoundTrip(compat.Double(), texts):
		m.Description = m.With(format.Content, format.Decimal)
	}
}

// family is FormatUnknown for text.
func (m *majority) family() compat.Format {
	_, codec := m.Split()
	return infer.Families[codec]
}

// texts returns the payloads as text, or the Java Strings that they are.
func (m *majority) texts() [][]byte {
	if _, codec := m.Split(); codec == format.Text {
		return m.payloads
	}
	if m.Class != format.StringClass {
		return nil
	}
	var texts [][]byte
	decoder := NewDecoder(nil)
	for _, payload := range m.payloads {
		var text string
		if m.family() == compat.FormatJackson && json.Unmarshal(payload, &text) == nil {
			texts = append(texts, []byte(text))
		} else if decoded, err := decoder.Decode(payload); err == nil && decoded.Text != nil {
			texts = append(texts, []byte(*decoded.Text))
		}
	}
	return texts
}

func mostAre(payloads [][]byte, is func([]byte) bool) bool {
	count := 0
	for _, payload := range payloads {
		if is(payload) {
			count++
		}
	}
	return 2*count > len(payloads)
}

// isJacksons counts a string too, for which Jackson names no class.
func isJacksons(text []byte) bool {
	detected := compat.Detect(text)
	return detected == compat.FormatJackson || detected == compat.FormatJSON && bytes.HasPrefix(text, []byte(`"`))
}

func isJSONContainer(text []byte) bool {
	return bytes.IndexAny(bytes.TrimSpace(text), "{[") == 0 && json.Valid(text)
}

func allRoundTrip[T any](codec compat.Codec[T], payloads [][]byte) bool {
	return !slices.ContainsFunc(payloads, func(payload []byte) bool {
		value, err := codec.Decode(payload)
		again, _ := codec.Encode(value) // any number can be written
		return err != nil || !bytes.Equal(again, payload)
	})
}
