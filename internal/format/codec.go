package format

// Validate calls a codec's method of that name, if it has one.
func Validate(codec any) error {
	if codec, ok := codec.(interface{ Validate() error }); ok {
		return codec.Validate()
	}
	return nil
}

// Check calls a codec's method CheckFormat, if it has one.
func Check(codec any, payload []byte) error {
	if codec, ok := codec.(interface{ CheckFormat([]byte) error }); ok {
		return codec.CheckFormat(payload)
	}
	return nil
}

// CanonicalOf returns nil unless a codec can write one value in several ways. The
// function gives equal bytes for all of them.
func CanonicalOf(codec any) func(payload []byte) ([]byte, error) {
	switch codec := codec.(type) {
	case interface{ Canonical([]byte) ([]byte, error) }:
		return codec.Canonical
	case interface {
		CanonicalFunc() func([]byte) ([]byte, error)
	}:
		return codec.CanonicalFunc()
	}
	return nil
}
