// Package compress has the counterparts of Redisson's compressing codecs. Each
// wraps the codec that Java passes to its constructor:
//
//	compress.LZ4(kryo.New[Order]())      // new LZ4Codec(new Kryo5Codec())
//	compress.Zstd(jackson.New[Order]())  // new ZStdCodec(new JsonJacksonCodec())
//
// Go and Java read each other's payloads, but may compress one value to different
// bytes. Go's Remove and Contains compare what is inside, so they find every item.
// Java's compare the compressed bytes, so they are sure to find only what Java offered.
package compress

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/format"
)

const (
	defaultMaxSize = 16 << 20
	greatestSize   = 1 << 30
)

// Option configures a codec.
type Option struct{ maxSize *int }

// WithMaxSize limits a payload's uncompressed size, in both directions, to between
// 1 byte and 1 GiB. The default is 16 MiB. A payload that would expand past the limit
// is refused before any memory is taken for it. An LZ4 frame declares no size, so it
// is expanded up to the limit, through two pooled buffers of at most 4 MiB.
func WithMaxSize(bytes int) Option { return Option{maxSize: &bytes} }

// Codec is a [compat.Codec] that compresses another's payloads. It is safe for
// concurrent use.
type Codec[T any] struct {
	algorithm *algorithm
	inner     compat.Codec[T]
	maxSize   int
}

var _ compat.Codec[string] = (*Codec[string])(nil)

// LZ4 returns the counterpart of LZ4Codec, and of LZ4CodecV2 since Redisson 3.25.
func LZ4[T any](inner compat.Codec[T], options ...Option) *Codec[T] {
	return newCodec(&lz4Block, inner, options)
}

// Snappy returns the counterpart of SnappyCodecV2. It does not read SnappyCodec,
// which has another format.
func Snappy[T any](inner compat.Codec[T], options ...Option) *Codec[T] {
	return newCodec(&snappyBlock, inner, options)
}

// Zstd returns the counterpart of ZStdCodec.
func Zstd[T any](inner compat.Codec[T], options ...Option) *Codec[T] {
	return newCodec(&zstdFrame, inner, options)
}

func newCodec[T any](algorithm *algorithm, inner compat.Codec[T], options []Option) *Codec[T] {
	c := &Codec[T]{algorithm: algorithm, inner: inner, maxSize: defaultMaxSize}
	for _, option := range options {
		if option.maxSize != nil {
			c.maxSize = *option.maxSize
		}
	}
	return c
}

// Validate reports whether the codec and the one inside it are usable. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error {
	if err := c.usable(); err != nil {
		return err
	}
	return format.Validate(c.inner)
}

func (c *Codec[T]) usable() error {
	switch {
	case c == nil || c.algorithm == nil:
		return errors.New("compress: the codec was not made by LZ4, LZ4Frame, Snappy or Zstd")
	case c.inner == nil:
		return errors.New("compress: the inner codec is nil")
	case c.maxSize < 1 || c.maxSize > greatestSize:
		return fmt.Errorf("compress: WithMaxSize needs 1 to %d bytes, not %d", greatestSize, c.maxSize)
	}
	return nil
}

// Encode compresses the inner codec's payload for a value.
func (c *Codec[T]) Encode(value T) ([]byte, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	plain, err := c.inner.Encode(value)
	if err != nil {
		return nil, err
	}
	if len(plain) > c.maxSize {
		return nil, fmt.Errorf("compress: encode %s: %w", c.algorithm.name, c.tooLarge(uint64(len(plain))))
	}
	return c.algorithm.compress(plain)
}

// Decode expands a payload, and has the inner codec read it.
func (c *Codec[T]) Decode(payload []byte) (T, error) {
	var zero T
	plain, err := c.expand(payload)
	if err != nil {
		return zero, err
	}
	value, err := c.inner.Decode(plain)
	if err != nil {
		return zero, fmt.Errorf("inside %s: %w", c.algorithm.name, err)
	}
	return value, nil
}

// Canonical returns the uncompressed payload, which is what a queue's Remove and
// Contains compare.
func (c *Codec[T]) Canonical(payload []byte) ([]byte, error) {
	plain, err := c.expand(payload)
	if err != nil {
		return nil, err
	}
	if canonical := format.CanonicalOf(c.inner); canonical != nil {
		return canonical(plain)
	}
	return plain, nil
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string {
	if c.usable() != nil {
		return ""
	}
	return format.Of(c.inner).Inside(compat.Format(c.algorithm.format).String()).Marshal()
}

// CheckFormat returns an error unless a payload expands, and passes the inner codec's
// check. Opening a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	if err := c.usable(); err != nil {
		return err
	}
	plain, err := c.expand(payload)
	if err != nil {
		return cmp.Or(sniff.Mismatch("compress."+c.algorithm.name, payload, c.algorithm.format), err)
	}
	if err := format.Check(c.inner, plain); err != nil {
		return fmt.Errorf("inside %s: %w", c.algorithm.name, err)
	}
	return nil
}

func (c *Codec[T]) expand(payload []byte) ([]byte, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	a, expand := c.algorithm, c.expandSized
	if a.expandUpTo != nil {
		expand = c.expandUnsized
	}
	plain, err := expand(payload)
	if err != nil {
		return nil, sniff.Hint(fmt.Errorf("compress: decode %s: %w", a.name, err), payload, a.format)
	}
	return plain, nil
}

func (c *Codec[T]) expandSized(payload []byte) ([]byte, error) {
	a := c.algorithm
	size, body, ok := a.split(payload)
	switch {
	case !ok:
		return nil, errors.New("the payload does not start with its size")
	case size > uint64(len(body))*a.maxRatio:
		return nil, fmt.Errorf("%d bytes cannot expand to the %d that they declare", len(body), size)
	case size > uint64(c.maxSize) && sniff.Detect(payload) != a.format: // a higher limit would not help
		return nil, errors.New("the payload is not in this format")
	case size > uint64(c.maxSize):
		return nil, c.tooLarge(size)
	}
	plain, err := a.expand(make([]byte, size), body)
	if err == nil && uint64(len(plain)) != size {
		err = fmt.Errorf("it expands to %d bytes, and declares %d", len(plain), size)
	}
	return plain, err
}

func (c *Codec[T]) expandUnsized(payload []byte) ([]byte, error) {
	plain, err := c.algorithm.expandUpTo(payload, c.maxSize+1)
	if len(plain) > c.maxSize {
		err = fmt.Errorf("the payload expands past the limit of %d bytes; %w", c.maxSize, sniff.ErrExpandsTooFar)
	}
	return plain, err
}

func (c *Codec[T]) tooLarge(size uint64) error {
	return fmt.Errorf("the payload has %d bytes uncompressed, and the limit is %d; %w", size, c.maxSize, sniff.ErrExpandsTooFar)
}
