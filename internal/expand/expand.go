// Package expand takes the compression off a payload whose codec is not known.
package expand

import (
	"fmt"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
)

const maxLayers = 2 // of compression inside compression

// Compressors has the compressing codecs by their names.
type Compressors map[string]compat.Codec[[]byte]

// Default has the default limit on a payload's size.
var Default = With()

// With returns compressors that have the options.
func With(options ...compress.Option) Compressors {
	return Compressors{
		compat.FormatLZ4.String():      compress.LZ4(compat.Bytes(), options...),
		compat.FormatSnappy.String():   compress.Snappy(compat.Bytes(), options...),
		compat.FormatZstd.String():     compress.Zstd(compat.Bytes(), options...),
		compat.FormatLZ4Frame.String(): compress.LZ4Frame(compat.Bytes(), options...),
	}
}

// Payload is a payload with any compression taken off.
type Payload struct {
	Data        []byte
	Format      compat.Format // of Data
	Compression string        // such as "lz4+", or empty
}

// Codec returns a name such as "lz4+kryo".
func (p Payload) Codec() string { return p.Compression + p.Format.String() }

// IsText reports whether the data is text of any kind.
func (p Payload) IsText() bool {
	return p.Format == compat.FormatText || p.Format == compat.FormatJSON || p.Format == compat.FormatJackson
}

// Expand takes off up to two layers. On an error, the result's format is that of the layer that failed.
func (c Compressors) Expand(payload []byte) (Payload, error) {
	p := Payload{Data: payload}
	for layer := 0; ; layer++ {
		p.Format = compat.Detect(p.Data)
		compressor := c[p.Format.String()]
		if compressor == nil {
			return p, nil
		}
		if layer == maxLayers {
			return p, fmt.Errorf("the payload is compressed more than %d times", maxLayers)
		}
		var err error
		if p.Data, err = compressor.Decode(p.Data); err != nil {
			return p, err
		}
		p.Compression = p.Codec() + "+"
	}
}
