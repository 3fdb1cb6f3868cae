package jsonshape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// Check looks through a payload that encoding/json has accepted for the shape's
// type. It also reports whether an any has got a number that a float64 rounds.
//
// It reads the bytes itself, since that package's tokens would double the cost of
// decoding, and trusts them to be valid.
func (s *Shape) Check(payload []byte) (rounded bool, err error) {
	if s == nil {
		return false, nil
	}
	in := scanner{text: payload}
	err = in.value(s)
	return in.rounded, err
}

type scanner struct {
	text    []byte
	pos     int
	rounded bool
}

// peek goes to the start of the next token.
func (in *scanner) peek() byte {
	for {
		if c := in.text[in.pos]; c > ' ' && c != ',' && c != ':' {
			return c
		}
		in.pos++
	}
}

func (in *scanner) value(s *Shape) error {
	switch c := in.peek(); {
	case c == '"':
		in.quoted()
	case c != '{' && c != '[':
		in.scalar(s != nil && s.goType.Kind() == reflect.Interface)
	case c == '{' && s != nil && s.byName != nil:
		return in.object(s)
	default:
		if s != nil && s.elem != nil {
			s = s.elem
		}
		for in.pos++; in.peek() != c+2; { // the closing bracket
			if err := in.value(s); err != nil {
				return err
			}
		}
		in.pos++
	}
	return nil
}

// quoted returns a string with its quotes.
func (in *scanner) quoted() (token []byte, escaped bool) {
	text, end := in.text, in.pos+1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			escaped = true
			end++
		}
	}
	token, in.pos = text[in.pos:end+1], end+1
	return token, escaped
}

func (in *scanner) scalar(inAny bool) {
	text, end := in.text, in.pos
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != ']' && text[end] != '}' {
		end++
	}
	if inAny && text[in.pos] <= '9' && !in.rounded {
		in.rounded = isRounded(string(text[in.pos:end]))
	}
	in.pos = end
}

// name reads a property's name.
func (in *scanner) name() []byte {
	token, escaped := in.quoted()
	if !escaped {
		return token[1 : len(token)-1]
	}
	var name string
	_ = json.Unmarshal(token, &name) // it is valid
	return []byte(name)
}

func (in *scanner) object(s *Shape) error {
	var tally objectmapper.Tally
	in.pos++
	start, next := *in, 0 // properties mostly come in the order of the fields
	for in.peek() != '}' {
		name := in.name()
		i, known := next, next < len(s.fields) && s.fields[next].name == string(name)
		if !known {
			i, known = s.find(name, &tally)
		}
		var inner *Shape
		if known && i != skipped {
			inner, next = s.fields[i].shape, i+1
			tally.Fill(s.fields[i].group)
		} else if !known && string(name) == sniff.FastjsonClass && in.peek() == '"' {
			if class := *in; sniff.IsClassName(string(class.name())) {
				return sniff.ErrFastjsonClass
			}
		}
		if err := in.value(inner); err != nil {
			return err
		}
	}
	in.pos++
	if group, found := tally.NearMiss(&s.guard); found {
		return start.nearMiss(s, group)
	}
	if tally.NothingMatches(&s.guard) {
		start.peek()
		return objectmapper.NoMatchError(string(start.name()), s.goType.String(), "give its fields json tags with the payload's names")
	}
	return nil
}

// find returns the field that encoding/json gives a property to, which may differ
// in case. If there is none, it tells the tally.
func (s *Shape) find(name []byte, tally *objectmapper.Tally) (i int, known bool) {
	if i, known = s.byName[string(name)]; known {
		return i, true
	}
	if string(name) == "@class" { // it says nothing about the fields
		return skipped, true
	}
	group, near := s.guard.Near(string(name))
	if near {
		if i = slices.IndexFunc(s.fields, func(f field) bool { return f.group == group && bytes.EqualFold([]byte(f.name), name) }); i >= 0 {
			return i, true
		}
	}
	tally.Miss(group, near)
	return 0, false
}

// nearMiss reads an object again, to find the property that resembles a field of the group.
func (in *scanner) nearMiss(s *Shape, group int) error {
	f := s.fields[slices.IndexFunc(s.fields, func(f field) bool { return f.group == group })]
	for {
		in.peek()
		name := string(in.name())
		if near, ok := s.guard.Near(name); ok && near == group {
			return objectmapper.NearMissError(name, s.goType.String()+"."+f.goName, f.name, cure(f, name))
		}
		_ = in.value(nil) // nothing can fail with no shape
	}
}

func cure(f field, name string) string {
	options := []string{"jackson.WithPlainMapper()"}
	for _, naming := range objectmapper.Namings {
		if naming.Apply(f.name) == name {
			options = append(options, "jackson.WithNaming(jackson."+naming.String()+")")
			break
		}
	}
	return fmt.Sprintf("give the field the tag json:%.80q, or for a generated struct use jackson.New with %s", name, strings.Join(options, " and "))
}
