package web

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
)

// link is the relative address of a page. Its methods return copies.
type link struct {
	page  string
	query url.Values
}

func queueLink(name string) link { return link{page: "queue"}.With("queue", escapeName(name)) }

func itemLink(queue, ref string) link { return queueLink(queue).To("item").With("id", ref) }

// To leads to another page with the same parameters.
func (l link) To(page string) link { return link{page, l.query} }

// With sets parameters, given as names and values in turn. An empty value removes one.
func (l link) With(pairs ...string) link {
	query := url.Values{}
	maps.Copy(query, l.query)
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return link{l.page, query}
}

// Get returns a parameter.
func (l link) Get(key string) string { return l.query.Get(key) }

func (l link) String() string {
	if len(l.query) == 0 {
		return "./" + l.page
	}
	return fmt.Sprintf("./%s?%s", l.page, l.query.Encode())
}

// unsafeInField has U+FFFD for each byte that is not UTF-8, as a regexp reads those.
var unsafeInField = regexp.MustCompile(`[%\p{Cc}\x{FFFD}]`)

// escapeName writes as %XX the bytes that a browser would change in a form's field.
func escapeName(name string) string { return unsafeInField.ReplaceAllStringFunc(name, url.PathEscape) }
