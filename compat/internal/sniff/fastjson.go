package sniff

import (
	"errors"
	"regexp"
)

// FastjsonClass is the property in which fastjson's WriteClassName puts a class.
const FastjsonClass = "@type"

// ErrFastjsonClass is for a struct that would drop that property. Java would then
// read what Go offers as a bare JSONObject, and throw.
var ErrFastjsonClass = errors.New(`the payload names its class in "@type", as fastjson and fastjson2 do with WriteClassName, ` +
	`and no codec here writes their formats; if the rest is plain JSON, give the struct a first field with the tag json:"@type" to carry the name`)

var (
	className = regexp.MustCompile(`^([\w$]+\.)+[A-Z][\w$]*$`)
	// fastjsonSyntax finds, outside any string, a number like 42L or a Set[…].
	fastjsonSyntax = regexp.MustCompile(`^(?:[^"]|"(?:[^"\\]|\\.)*")*?(?:^|[:,\[])(?:-?[\d.]+[LFDSB](?:$|[,\]}])|(?:Tree)?Set\[)`)
)

// IsClassName reports whether text looks like com.shop.Order.
func IsClassName(text string) bool { return className.MatchString(text) }

// NameFastjson replaces a JSON decoder's error if the payload is in fastjson's dialect.
func NameFastjson(err error, payload []byte) error {
	if fastjsonSyntax.Match(payload[:min(len(payload), 1<<16)]) {
		return errors.New("the payload is not JSON, but what fastjson2 or fastjson writes with WriteClassName, such as 42L for a long; no codec here reads that")
	}
	return err
}
