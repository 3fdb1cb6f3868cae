package compat

// Codec converts between a Go value and the payload that Redis stores.
//
// Redisson finds an item by comparing encoded bytes, so a codec that shares a
// queue with Java must write exactly what its Java counterpart would.
//
// A Codec must be safe for concurrent use. Decode may keep its argument; the
// caller does not use it again unless Decode fails. A codec may also have a
// method Validate() error, which opening a queue calls to find a wrong
// configuration before the first item does.
type Codec[T any] interface {
	Encode(value T) ([]byte, error)
	Decode(payload []byte) (T, error)
}
