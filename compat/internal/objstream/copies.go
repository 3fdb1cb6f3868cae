package objstream

import (
	"slices"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// spend counts bytes against the limit on copies.
func (r *reader) spend(bytes int64) {
	if r.budget -= bytes; r.budget < 0 {
		r.fail(schema.ErrCopies)
	}
}

// allocate accounts for n things of a size, before they are made.
func (r *reader) allocate(n int, size uintptr) error {
	if r.copying > 0 {
		r.spend(int64(n) * int64(max(size, schema.MinCopyCost)))
	}
	return r.err
}

// charge accounts for the bytes of a value that is read again.
func (r *reader) charge(v value) error {
	if v.repeated {
		r.spend(int64(v.end - v.body))
	}
	return r.err
}

// inside runs build, which makes something of the values in an object or a
// collection.
func (r *reader) inside(v value, build func() error) error {
	if v.repeated {
		r.copying++
		defer func() { r.copying-- }()
	}
	switch {
	case r.copying > 0 && slices.Contains(r.open, v.start):
		return schema.ErrCycle
	case r.outerDepth+len(r.open) >= schema.MaxDepth:
		return schema.ErrTooDeep
	}
	r.open = append(r.open, v.start)
	err := build()
	r.open = r.open[:len(r.open)-1]
	return err
}
