// Package sealed lets the packages of this module see inside each other's
// public handles, with no accessor that users would see too. A handle embeds a
// Box under an unexported alias, which keeps it out of the documentation:
//
//	type Client struct{ box }
//	type box = sealed.Box[parts]
package sealed

// Box hides a value from everyone who cannot import this package.
type Box[V any] struct{ content V }

func (b *Box[V]) inside() *V { return &b.content }

// New returns a handle that holds content.
func New[H any, P interface {
	*H
	inside() *V
}, V any](content V) *H {
	handle := new(H)
	*P(handle).inside() = content
	return handle
}

// Open returns what a handle holds.
func Open[V any](handle interface{ inside() *V }) V { return *handle.inside() }
