package objectmapper

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// Guard tells a property that Java has added, which a decoder ignores, from a
// field's own under another spelling. To ignore that one would leave the field
// empty with no error.
//
// Names that differ only in case, separators or a leading "is" form one group.
type Guard struct {
	groups  map[string]int // by folded name
	count   int
	longest int // of the names
	// ends has a bit for each pair of a first and a last letter, which rules out most
	// properties at a fraction of the cost of folding them.
	ends [32]uint32
}

// Add registers a field's names, and returns their group.
func (g *Guard) Add(names ...string) (group int) {
	if g.groups == nil {
		g.groups = make(map[string]int)
	}
	var keys []string
	for _, name := range names {
		keys = append(keys, string(fold(nil, name)), string(fold(nil, withoutIs(name))))
		g.longest = max(g.longest, len(name))
	}
	group = g.count
	for _, key := range keys {
		if known, ok := g.groups[key]; ok {
			group = known
		}
	}
	g.count = max(g.count, group+1)
	for _, key := range keys {
		g.groups[key] = group
		if key != "" {
			g.ends[key[0]%32] |= 1 << (key[len(key)-1] % 32)
		}
	}
	return group
}

// Near returns the group that a property resembles.
func (g *Guard) Near(property string) (group int, ok bool) {
	if len(property) > 2*g.longest+len("is_") || !g.mayBeNear(property) { // even with a separator after each letter
		return 0, false
	}
	var buf [64]byte
	if group, ok = g.groups[string(fold(buf[:0], property))]; !ok {
		if rest := withoutIs(property); rest != property {
			group, ok = g.groups[string(fold(buf[:0], rest))]
		}
	}
	return group, ok
}

func (g *Guard) mayBeNear(property string) bool {
	if property == "" {
		return true
	}
	first, last := property[0], property[len(property)-1]
	return !isPlain(first) || !isPlain(last) || first|0x20 == 'i' || g.ends[first%32]&(1<<(last%32)) != 0
}

// isPlain is true of a byte that folding keeps, apart from its case.
func isPlain(c byte) bool { return c >= '0' && c < utf8.RuneSelf && c != '_' }

func fold(dst []byte, name string) []byte {
	for _, r := range name {
		switch {
		case r >= 'a' && r <= 'z':
			dst = append(dst, byte(r))
		case r != '_' && r != '-' && r != '.':
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}

// withoutIs shortens isPaid and IS_PAID, but not issuer or ISBN.
func withoutIs(name string) string {
	if len(name) < 3 || name[0]|0x20 != 'i' || name[1]|0x20 != 's' {
		return name
	}
	if next := name[2]; next == '_' || next == '-' || next == '.' || name[1] == 's' && next >= 'A' && next <= 'Z' {
		return name[2:]
	}
	return name
}

// Tally follows the properties of one object. The zero value is ready.
type Tally struct {
	filled, missed   groupSet
	matched, unknown int // the properties that a field had, and that none had
}

// Fill notes a property that a field of the group has.
func (t *Tally) Fill(group int) {
	t.matched++
	t.filled.add(group)
}

// Miss notes a property that no field has, given the results of Guard.Near.
func (t *Tally) Miss(group int, near bool) {
	if t.unknown++; near {
		t.missed.add(group)
	}
}

// HasMissed reports whether Miss was called. If not, the object has no fault.
func (t *Tally) HasMissed() bool { return t.unknown > 0 }

// NearMiss returns a group that got no property of its own, but one that resembles it.
func (t *Tally) NearMiss(g *Guard) (group int, found bool) {
	if t.missed.first == 0 && t.missed.more == nil {
		return 0, false
	}
	for group := range g.count {
		if t.missed.has(group) && !t.filled.has(group) {
			return group, true
		}
	}
	return 0, false
}

// NothingMatches reports whether the object had properties, and the struct has
// fields, but none in common.
func (t *Tally) NothingMatches(g *Guard) bool { return t.matched == 0 && t.unknown > 0 && g.count > 0 }

// groupSet allocates only for a struct of over 64 fields.
type groupSet struct {
	first uint64
	more  []uint64
}

func (s *groupSet) add(group int) {
	if group < 64 {
		s.first |= 1 << group
		return
	}
	for len(s.more) < group/64 {
		s.more = append(s.more, 0)
	}
	s.more[group/64-1] |= 1 << (group % 64)
}

func (s *groupSet) has(group int) bool {
	if group < 64 {
		return s.first&(1<<group) != 0
	}
	return len(s.more) >= group/64 && s.more[group/64-1]&(1<<(group%64)) != 0
}

// NearMissError words a near miss for every decoder.
func NearMissError(property, field, expected, advice string) error {
	return fmt.Errorf("the payload has the property %.80q, but %s expects %q and would stay empty; %s", property, field, expected, advice)
}

// NoMatchError is NearMissError for an object of which nothing matches.
func NoMatchError(property, goType, advice string) error {
	return fmt.Errorf("%s has no field for any of the payload's properties, such as %.80q; %s", goType, property, advice)
}
