package finder

import (
	"strings"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// maxStars bounds the time that Redis takes to match a key: on old releases that
// grows exponentially with the number of stars.
const maxStars = 8

// Pattern is a Redis glob for the names of queues. Like Redis, it works on bytes.
type Pattern struct {
	PlainLists bool // every list that fits is a queue
	Names      Form // of the queues whose name Redis does not show

	text   string
	prefix string // the bytes before the first wildcard
	atoms  []atom
}

// atom matches one byte of a set, or with star any run of bytes.
type atom struct {
	star bool
	set  [256]bool
}

// Parse reads a glob: * is any bytes, ? is any one, [a-c] and [^a-c] are sets, and
// a backslash makes the next byte literal. It refuses the forms that Redis gives a
// surprising meaning.
func Parse(text string) (*Pattern, error) {
	if text == "" || len(text) > store.MaxNameSize {
		return nil, fault.Invalid("a pattern needs 1 to %d bytes, not %d", store.MaxNameSize, len(text))
	}
	p, stars := &Pattern{text: text}, 0
	for rest := text; rest != ""; {
		var a atom
		first := rest[0]
		switch rest = rest[1:]; first {
		case '*':
			a.star = true
			stars++
		case '?':
			a.invert()
		case '[':
			var ok bool
			if rest, ok = a.readSet(rest); !ok {
				return nil, fault.Invalid("the pattern %q has a [ that begins no set of ASCII characters, such as [abc], [a-c] or [^a-c]", text)
			}
		case '\\':
			if rest == "" {
				return nil, fault.Invalid("the pattern %q ends with a backslash", text)
			}
			first, rest = rest[0], rest[1:]
			fallthrough
		default:
			a.set[first] = true
			if len(p.prefix) == len(p.atoms) {
				p.prefix += string([]byte{first})
			}
		}
		p.atoms = append(p.atoms, a)
	}
	switch {
	case stars > maxStars:
		return nil, fault.Invalid("the pattern %q has %d stars, and the limit is %d", text, stars, maxStars)
	case store.Reserved(p.prefix):
		return nil, fault.Invalid("the pattern %q matches only keys that are Redisson's or rdelay's own; give the queues' names, as Open takes them", text)
	}
	return p, nil
}

// readSet reads what follows a [, and returns what follows the ].
func (a *atom) readSet(text string) (rest string, ok bool) {
	rest, negated := strings.CutPrefix(text, "^")
	for members := 0; rest != ""; members++ {
		low, high, size := rest[0], rest[0], 1
		switch {
		case low == ']':
			if negated {
				a.invert()
			}
			return rest[1:], members > 0
		case low == '\\' && len(rest) > 1:
			low, high, size = rest[1], rest[1], 2
		case len(rest) > 2 && rest[1] == '-':
			if high, size = rest[2], 3; high == ']' || high == '\\' || high < low {
				return "", false
			}
		}
		if high > 0x7f {
			return "", false
		}
		for b := low; b <= high; b++ {
			a.set[b] = true
		}
		rest = rest[size:]
	}
	return "", false
}

func (a *atom) invert() {
	for b := range a.set {
		a.set[b] = !a.set[b]
	}
}

func (p *Pattern) String() string { return p.text }

// Anchored reports whether the pattern starts with something else than a wildcard.
func (p *Pattern) Anchored() bool { return p.prefix != "" }

// Takes reports whether a queue of this name would be the pattern's.
func (p *Pattern) Takes(name string) bool { return !store.Reserved(name) && p.matches(name) }

func (p *Pattern) matches(name string) bool {
	// After a mismatch, the last star takes one byte more.
	at, afterStar, starEnd := 0, -1, 0
	for i := 0; i < len(name); {
		switch {
		case at < len(p.atoms) && p.atoms[at].star:
			at++
			afterStar, starEnd = at, i
		case at < len(p.atoms) && p.atoms[at].set[name[i]]:
			at, i = at+1, i+1
		case afterStar >= 0:
			starEnd++
			at, i = afterStar, starEnd
		default:
			return false
		}
	}
	for at < len(p.atoms) && p.atoms[at].star {
		at++
	}
	return at == len(p.atoms)
}

// channels returns globs for the channels of the pattern's queues. A name goes in
// braces there, unless it has one.
func (p *Pattern) channels() []string {
	asIs := store.ChannelPrefix() + p.text
	if strings.Contains(p.prefix, "{") {
		return []string{asIs}
	}
	return []string{store.ChannelPrefix() + "{" + p.text + "}", asIs}
}

var escaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Keys returns a glob for the keys of the pattern's queues but their ready lists, and some others.
func (p *Pattern) Keys() string { return store.KeyPattern + escaper.Replace(p.prefix) + "*" }
