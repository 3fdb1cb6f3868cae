package compat

// Decoder reads the payloads of any codec, for tools that have no Go type for
// them. Package compat/jar has one, and package admin takes one as an option.
// A Decoder must be safe for concurrent use.
type Decoder interface {
	// Decode returns what a payload holds. With an error the result has no Value,
	// but still has the Codec, and the Class and Strings that could be read.
	Decode(payload []byte) (Decoded, error)

	// Search returns a function that reports whether a payload contains text, or
	// the number that text spells. That function is safe for concurrent use. It
	// gives an error if it cannot be sure, as of a Kryo object without its classes;
	// true with an error is a guess from the payload's bytes.
	Search(text string) func(payload []byte) (bool, error)
}

// Decoded is what a [Decoder] found in a payload.
type Decoded struct {
	// Codec is the name of the payload's [Format], such as "kryo". A compressed
	// payload has two, as in "lz4+kryo".
	Codec string

	// Class is the Java class of the value, or "" if the payload names none.
	Class string

	// Value is made of nil, bool, int64, float64, [encoding/json.Number], string, []any
	// and map[string]any, so encoding/json can always write it. A Number keeps the digits
	// of a decimal, or of an integer beyond 64 bits. An object is a map with Java's field
	// names. A string that is a whole payload and holds a JSON object or array is
	// replaced by that object or array.
	Value any

	// Text is set if the payload is text, JSON or a Java String.
	Text *string

	// Strings has the readable text in a payload whose Value is not known.
	Strings []string
}

// Encoder writes the payloads of any codec, for tools that have no Go type for
// them. Package compat/jar has one. An Encoder must be safe for concurrent use.
type Encoder interface {
	// Codecs lists the names that Encode takes.
	Codecs() []string

	// Encode returns the payload for an object of a Java class, whose value is
	// the JSON in text. With no class, it returns the payload for text as a string.
	Encode(codec, class, text string) ([]byte, error)
}
