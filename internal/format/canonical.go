package format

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
