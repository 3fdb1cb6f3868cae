package databind

import (
	"cmp"
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

// Syntax is a spelling of the tree.
type Syntax struct {
	Print func(Node) ([]byte, error)
	Text  func([]byte) (string, error) // copies a payload, which the decoded strings then share
	Lex   Lexer
}

func (s Syntax) open(payload []byte) (*document, error) {
	text, err := s.Text(payload)
	if err != nil {
		return nil, err
	}
	return open(text, s.Lex)
}

// Format joins the mapper to a syntax.
func (m *Mapper) Format(syntax Syntax) typed.Format {
	m.Err = m.settle()
	return typed.Format{
		Family:   m.family(),
		Map:      m.mapType,
		Plain:    syntax.plain,
		Describe: m.describe,
		Tree:     syntax.proofTree,
		Encode: func(s *schema.Schema, v reflect.Value) ([]byte, error) {
			e := encoder{Mapper: m, schema: s}
			tree, err := e.root(v)
			if err != nil {
				return nil, err
			}
			return syntax.Print(tree)
		},
		Decode: func(s *schema.Schema, payload []byte, v reflect.Value) error {
			doc, err := syntax.open(payload)
			if err != nil {
				return err
			}
			d := decoder{Mapper: m, document: doc, schema: s}
			return d.withTypingAdvice(d.value(s.Root, false, doc.root, v))
		},
	}
}

func (m *Mapper) family() compat.Format {
	if m.MessagePack {
		return compat.FormatMsgPack
	}
	return compat.FormatJackson
}

func (m *Mapper) mapType(goType reflect.Type) (*schema.Schema, error) {
	if m.Err != nil {
		return nil, m.Err
	}
	s, err := schema.New(goType, schema.Rules{Format: m.family(), Properties: true, Mapper: &m.Settings, Classes: m.Classes, Tag: m.Tag, Check: m.check})
	if err != nil {
		return nil, err
	}
	return s, cmp.Or(m.checkRoot(s), s.Walk(func(t *schema.Type) error { return m.checkWhole(s, t) }))
}
