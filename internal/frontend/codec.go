package frontend

import (
	"context"
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
)

// TextCodec stores a payload as it is typed.
const TextCodec = "text"

// maxNulls is how many nulls at the head of a state are skipped to find an example.
const maxNulls = 100

// Example returns the payload that best shows what a queue's consumers read: its first
// that is not null, or else a null. It is nil if the queue is empty.
func Example(ctx context.Context, queue *admin.Queue) (payload []byte, err error) {
	for _, state := range []admin.State{admin.StatePending, admin.StateReady, admin.StateInFlight, admin.StateRetrying} {
		nulls := 0
		for item, err := range queue.Items(ctx, state) {
			if err != nil {
				return nil, err
			}
			if payload = item.Payload; !compat.IsNull(payload) {
				return payload, nil
			}
			if nulls++; nulls == maxNulls {
				break
			}
		}
	}
	return payload, nil
}

// GuessCodec returns the [compat.Encoder]'s name for the codec that seems to have written
// a payload. Text, JSON with no class name, unknown bytes and nil are [TextCodec].
func GuessCodec(decoder compat.Decoder, payload []byte) string {
	if decoder == nil || payload == nil {
		return TextCodec
	}
	decoded, _ := decoder.Decode(payload) // the codec is known even so
	switch compression, isJSON := strings.CutSuffix(decoded.Codec, compat.FormatJSON.String()); {
	case isJSON && strings.HasPrefix(*decoded.Text, `"`): // Jackson's strings name no class
		return compression + compat.FormatJackson.String()
	case isJSON:
		return compression + TextCodec
	case decoded.Codec == compat.FormatUnknown.String():
		return TextCodec
	}
	return decoded.Codec
}
