package serialization

import "github.com/rdelay/rdelay/compat/internal/typed"

// CheckFormat returns an error unless the codec reads a payload from Java, and would
// write its value so that Java reads the same. Opening a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string { return (*typed.Codec[T])(c).DescribeFormat() }

// CanonicalFunc returns nil unless a class has earlier versions. The function rewrites
// a payload in the current one, which is what a queue's Remove and Contains compare.
func (c *Codec[T]) CanonicalFunc() func(payload []byte) ([]byte, error) {
	return (*typed.Codec[T])(c).CanonicalFunc()
}
