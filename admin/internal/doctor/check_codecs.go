package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	queueformat "github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/store"
)

// codecs looks for pending and ready items that no one consumer could all read.
func (c *checkup) codecs(ctx context.Context, q *store.Queue) error {
	tally := codecTally{counts: map[compat.Format]int{}}
	for _, state := range []store.State{store.StatePending, store.StateReady} {
		err := store.Each(q.Walk(ctx, state), func(item store.Item) error {
			if item.Malformed == nil {
				tally.add(item.Payload)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	list := c.rdelay("ls", "--state pending,ready")
	if mix := tally.mix(); mix != nil {
		c.add(SeverityWarning, TopicCodec, "the items are of several codecs: "+strings.Join(mix, ", "),
			cure{"A Java consumer loses each item that it cannot decode. See each item's codec, and give every producer the consumers'.", list})
		return nil
	}
	text, err := q.Format(ctx)
	if recorded := queueformat.Parse(text); recorded.Known() {
		if other, found := tally.contradicting(recorded); found {
			c.add(SeverityWarning, TopicCodec, fmt.Sprintf("the items are %v, which contradicts the queue's record: %v", other, recorded),
				cure{"See each item's codec, and give every producer the consumers'. If that has changed, generate its Go code again.", list})
		}
	}
	return err
}

// codecTally counts payloads by their format.
type codecTally struct {
	counts map[compat.Format]int
	digits int // payloads of one byte, which are also MessagePack's small integers
}

func (t *codecTally) add(payload []byte) {
	switch format := compat.Detect(payload); {
	case compat.IsNull(payload):
	case format == compat.FormatText && len(payload) == 1:
		t.digits++
	case format == compat.FormatText && json.Valid(payload):
		t.counts[compat.FormatJSON]++
	default:
		t.counts[format]++
	}
}

// contradicting returns a format that most items have, and that the record's codec does not write.
func (t *codecTally) contradicting(recorded queueformat.Description) (_ compat.Format, found bool) {
	outermost, _, _ := strings.Cut(recorded.Codec, "+")
	total := t.digits
	for _, n := range t.counts {
		total += n
	}
	for format, n := range t.counts {
		fits := format.String() == outermost || format == compat.FormatJSON && (outermost == queueformat.Text || outermost == queueformat.Jackson)
		if !fits && 2*n > total {
			return format, true
		}
	}
	return 0, false
}

// mix returns each codec with its count, the most frequent first, or nil if one
// codec can have written everything.
func (t *codecTally) mix() (parts []string) {
	counts := maps.Clone(t.counts)
	if counts[compat.FormatMsgPack] > 0 {
		counts[compat.FormatMsgPack] += t.digits
	} else {
		counts[compat.FormatJSON] += t.digits
	}
	// JSON that names no class suits Jackson's codec as well as StringCodec.
	for _, host := range []compat.Format{compat.FormatJackson, compat.FormatText} {
		if counts[host] > 0 {
			counts[host] += counts[compat.FormatJSON]
			counts[compat.FormatJSON] = 0
		}
	}
	unknown := counts[compat.FormatUnknown]
	maps.DeleteFunc(counts, func(format compat.Format, n int) bool { return n == 0 || format == compat.FormatUnknown })
	formats := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(formats, func(a, b compat.Format) int { return counts[b] - counts[a] })
	// Among raw bytes, some look like a codec's by chance.
	if len(formats) < 2 || unknown >= counts[formats[0]] {
		return nil
	}
	for _, format := range formats {
		parts = append(parts, fmt.Sprintf("%d %v", counts[format], format))
	}
	return parts
}
