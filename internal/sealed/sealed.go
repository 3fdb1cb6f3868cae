// Package sealed lets the packages of this module see inside each other's
// public handles, with no accessor that users would see too. A handle is a
// defined type over a Box:
//
//	type Client sealed.Box[parts]
package sealed

// Box hides a value from everyone who cannot import this package.
type Box[V any] struct{ content V }

// New returns a handle that holds content.
func New[H ~struct{ content V }, V any](content V) *H {
	return &H{content: content}
}

// Open returns what a handle holds.
func Open[H ~struct{ content V }, V any](handle *H) V {
	return Box[V](*handle).content
}
