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

// Unmarshal is json.Unmarshal with the package's checks, for a pointer to a zero value of the shape's type.
func (s *Shape) Unmarshal(payload []byte, pointer any) error {
	if err := sniff.RefuseKryo(payload); err != nil {
		return err
	}
	if err := json.Unmarshal(payload, pointer); err != nil {
		return sniff.NameFastjson(err, payload)
	}
	var err error
	in := scanner{text: payload}
	switch {
	case s == nil:
	case s.byName != nil && payload[0] == '{': // saves a call, which shows on a small payload
		err = in.object(s)
	default:
		err = in.value(s)
	}
	if err != nil || !in.rounded {
		return err
	}
	// Only a Decoder can keep the digits, and it is slower, so it comes second.
	reflect.ValueOf(pointer).Elem().SetZero()
	exact := json.NewDecoder(bytes.NewReader(payload))
	exact.UseNumber()
	err = exact.Decode(pointer)
	s.restoreFloats(reflect.ValueOf(pointer))
	return err
}

// scanner looks through a payload that encoding/json has accepted. It reads the bytes itself,
// since that package's tokens would double the cost of decoding, and trusts them to be valid.
type scanner struct {
	text    []byte
	pos     int
	rounded bool // an any has got a number that a float64 rounds
}

// peek goes to the start of the next token.
func (in *scanner) peek() byte {
	text, pos := in.text, in.pos
	for text[pos] <= ' ' || text[pos] == ',' || text[pos] == ':' {
		pos++
	}
	in.pos = pos
	return text[pos]
}

func (in *scanner) value(s *Shape) error {
	switch c := in.peek(); {
	case c == '"':
		in.skipString()
	case s != nil && c == '{' && s.byName != nil:
		return in.object(s)
	case s != nil && s.elem != nil && s.elem.isAny:
		in.skip(true)
	case s != nil && s.elem != nil && (c == '{' || c == '['):
		for in.pos++; in.peek() != c+2; { // the closing bracket
			if err := in.value(s.elem); err != nil {
				return err
			}
		}
		in.pos++
	default:
		in.skip(s != nil && s.isAny)
	}
	return nil
}

// skip goes past a value that holds no struct.
func (in *scanner) skip(inAny bool) {
	for depth := 0; ; {
		switch in.peek() {
		case '"':
			in.skipString()
		case '{', '[':
			in.pos, depth = in.pos+1, depth+1
		case '}', ']':
			in.pos, depth = in.pos+1, depth-1
		default:
			in.scalar(inAny)
		}
		if depth == 0 {
			return
		}
	}
}

// skipString goes past the first quote that no odd number of backslashes escapes.
func (in *scanner) skipString() {
	for in.pos++; ; {
		end := in.pos + bytes.IndexByte(in.text[in.pos:], '"')
		before := end - 1
		for in.text[before] == '\\' {
			before--
		}
		if in.pos = end + 1; (end-before)%2 == 1 {
			return
		}
	}
}

func (in *scanner) scalar(inAny bool) {
	text, start, end, letters := in.text, in.pos, in.pos, false
	for ; end < len(text); end++ {
		if c := text[end]; c < '-' && c != '+' || c|0x20 == '}' { // a space, a comma or either closing bracket
			break
		} else if c > '9' {
			letters = true
		}
	}
	if in.pos = end; inAny && text[start] <= '9' && (letters || end-start > alwaysExact) {
		in.rounded = in.rounded || isRounded(string(text[start:end]))
	}
}

// name reads a property's name.
func (in *scanner) name() []byte {
	text, start, end := in.text, in.pos, in.pos+1
	for text[end] != '"' && text[end] != '\\' {
		end++
	}
	if text[end] == '"' {
		in.pos = end + 1
		return text[start+1 : end]
	}
	in.skipString()
	var name string
	_ = json.Unmarshal(text[start:in.pos], &name) // it is valid
	return []byte(name)
}

// startsWithName reports whether text has a name and its closing quote, apart from the case of ASCII letters.
func startsWithName(text []byte, name string) bool {
	if len(text) <= len(name) || text[len(name)] != '"' {
		return false
	}
	for i := range len(name) {
		if c := text[i]; c != name[i] && (c^0x20 != name[i] || (c|0x20)-'a' > 'z'-'a') {
			return false
		}
	}
	return true
}

func (in *scanner) object(s *Shape) error {
	var tally objectmapper.Tally
	in.pos++
	start, next := in.pos, 0 // properties mostly come in the order of the fields
	for in.peek() != '}' {
		i := next
		if next < len(s.fields) && startsWithName(in.text[in.pos+1:], s.fields[next].name) {
			in.pos += len(s.fields[next].name) + len(`""`)
		} else {
			name := in.name()
			if i = s.find(name, &tally); i == unknown && string(name) == sniff.FastjsonClass && in.peek() == '"' {
				if class := *in; sniff.IsClassName(string(class.name())) {
					return sniff.ErrFastjsonClass
				}
			}
		}
		var inner *Shape
		if i != unknown {
			inner, next = s.fields[i].shape, i+1
			tally.Fill(s.fields[i].group)
		}
		switch c := in.peek(); {
		case c == '"':
			in.skipString()
		case c|0x20 != '{': // neither opening bracket
			in.scalar(inner != nil && inner.isAny)
		default:
			if err := in.value(inner); err != nil {
				return err
			}
		}
	}
	if in.pos++; !tally.HasMissed() {
		return nil
	}
	if group, found := tally.NearMiss(&s.guard); found {
		in.pos = start
		return in.nearMiss(s, group)
	}
	if tally.NothingMatches(&s.guard) {
		in.pos = start
		in.peek()
		return objectmapper.NoMatchError(string(in.name()), s.goType.String(), "give its fields json tags with the payload's names")
	}
	return nil
}

// sameName is true where encoding/json gives a property to a field, which may differ in case.
func sameName(field string, property []byte) bool {
	return len(field) == len(property) && strings.EqualFold(field, string(property))
}

const unknown = -1

// find returns the field that a property goes to. If there is none, it tells the tally.
func (s *Shape) find(name []byte, tally *objectmapper.Tally) int {
	if i, exact := s.byName[string(name)]; exact {
		return i
	}
	group, near := s.guard.Near(string(name))
	if near {
		if i := slices.IndexFunc(s.fields, func(f field) bool { return f.group == group && sameName(f.name, name) }); i >= 0 {
			return i
		}
	}
	if string(name) != "@class" && !slices.Contains(s.skipped, string(name)) {
		tally.Miss(group, near)
	}
	return unknown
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
		in.skip(false)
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
