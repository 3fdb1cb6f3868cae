// Package objstream reads and writes streams of Java objects, in the format of
// ObjectOutputStream and in JBoss Marshalling's River.
//
// The two differ in their tags but share one model. An object is a class
// description, then the fields of each class from the topmost superclass down.
// A class with a writeObject method follows its fields with custom data: blocks
// of bytes and more objects. Each object gets a handle, its number in the
// stream, and a second appearance is a reference to that handle.
//
// Decoding takes two passes. The first checks the syntax of the whole payload
// and notes where each handle's object lies. The second builds the Go value, and
// can then jump over a field or back to a reference's target.
package objstream

import (
	"errors"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Format is one of the two syntaxes.
type Format uint8

// The formats.
const (
	Serialization Format = iota // SerializationCodec
	River                       // MarshallingCodec
)

const (
	maxClasses    = 1000 // described in one payload
	maxNameLength = 500  // of a class or a field, in bytes

	// maxNesting limits objects in the stream, where one Go value can take
	// several: an unmodifiable view holds an Arrays.asList, which holds an array.
	maxNesting = 4 * schema.MaxDepth
)

var errTruncated = errors.New("the payload ends too soon")
