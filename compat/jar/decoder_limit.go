package jar

import (
	"errors"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/internal/search"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/expand"
	"github.com/rdelay/rdelay/internal/fault"
)

// DecodeUpTo is Decode for a listing, where a few compressed bytes must not cost seconds.
// It fails with [fault.ErrTooLarge] if a payload expands past maxExpanded bytes, or is a
// structure of over maxValue. The result then has what is cheap to read. A lone string
// costs only a copy, so it may have any size.
func (d *decoder) DecodeUpTo(payload []byte, maxExpanded, maxValue int) (compat.Decoded, error) {
	p, err := expand.With(compress.WithMaxSize(maxExpanded)).Expand(payload)
	result := compat.Decoded{Codec: p.Codec()}
	switch {
	case errors.Is(err, sniff.ErrExpandsTooFar):
		return result, fault.ErrTooLarge
	case err != nil:
		return result, err
	case len(p.Data) <= maxValue || p.Format == compat.FormatUnknown:
		return d.decodeExpanded(p)
	case p.Format == compat.FormatText || sniff.IsString(sniff.Format(p.Format), p.Data):
		result.Value, result.Class, err = d.decode(p)
		if text, ok := result.Value.(string); ok {
			result.Text = &text
		}
		return result, err
	case p.IsText():
		result.Text = new(string(p.Data))
	case p.Format == compat.FormatKryo:
		class, rest := search.KryoClass(p.Data[:maxValue])
		result.Class, result.Strings = class, search.KryoStrings(rest)
	}
	return result, fault.ErrTooLarge
}
