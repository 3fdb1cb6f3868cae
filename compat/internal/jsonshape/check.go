package jsonshape

import (
	"bytes"
	"encoding/json"
	"fmt"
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

// cutName goes past a property's name if it is the given one.
func (in *scanner) cutName(name string) bool {
	end := in.pos + 1 + len(name)
	if end >= len(in.text) || in.text[end] != '"' || string(in.text[in.pos+1:end]) != name {
		return false
	}
	in.pos = end + 1
	return true
}

func (in *scanner) object(s *Shape) error {
	var tally objectmapper.Tally
	in.pos++
	start, next := in.pos, 0 // properties mostly come in the order of the fields
	for in.peek() != '}' {
		i := next
		if next == len(s.fields) || !in.cutName(s.fields[next].name) {
			name := in.name()
			if i = s.find(name, next, &tally); i == unknown && string(name) == sniff.FastjsonClass && in.peek() == '"' {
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
	in.pos++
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

// find returns the field that a property goes to, which is likely to be the one
// given. If there is none, it tells the tally.
func (s *Shape) find(name []byte, likely int, tally *objectmapper.Tally) int {
	if likely < len(s.fields) && sameName(s.fields[likely].name, name) {
		return likely
	}
	group, near := s.guard.Near(string(name))
	if near {
		if i, exact := s.byName[string(name)]; exact {
			return i
		}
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
