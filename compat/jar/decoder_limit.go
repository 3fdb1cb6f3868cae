package jar

import (
	"errors"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/internal/search"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/fault"
)

// DecodeUpTo is Decode for a listing, where a few compressed bytes must not cost seconds.
// It fails with [fault.ErrTooLarge] if a payload expands past maxExpanded bytes, or is a
// structure of over maxValue. The result then has what is cheap to read. A lone string
// costs only a copy, so it may have any size.
func (d *decoder) DecodeUpTo(payload []byte, maxExpanded, maxValue int) (compat.Decoded, error) {
	p, err := expandWith(compressorsWith(compress.WithMaxSize(maxExpanded)), payload)
	result := compat.Decoded{Codec: p.codec}
	switch {
	case errors.Is(err, sniff.ErrExpandsTooFar):
		return result, fault.ErrTooLarge
	case err != nil:
		return result, err
	case len(p.data) <= maxValue || p.format == compat.FormatUnknown:
		return d.decodeExpanded(p)
	case p.format == compat.FormatText || sniff.IsString(sniff.Format(p.format), p.data):
		result.Value, result.Class, err = d.decode(p)
		if text, ok := result.Value.(string); ok {
			result.Text = &text
		}
		return result, err
	case p.isText():
		result.Text = new(string(p.data))
	case p.format == compat.FormatKryo:
		class, rest := search.KryoClass(p.data[:maxValue])
		result.Class, result.Strings = class, search.KryoStrings(rest)
	}
	return result, fault.ErrTooLarge
}
