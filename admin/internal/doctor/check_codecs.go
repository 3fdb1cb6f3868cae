package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/expand"
	queueformat "github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/store"
)

// codecs looks for pending and ready items that no one consumer could all read.
func (c *checkup) codecs(ctx context.Context, q *store.Queue) error {
	tally := codecTally{}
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

// codecTally counts payloads by their compression, and by the format inside it.
type codecTally map[string]*formatTally

type formatTally struct {
	counts map[compat.Format]int
	digits int // payloads of one byte, which are also MessagePack's small integers
}

func (t codecTally) add(payload []byte) {
	p, err := expand.Default.Expand(payload)
	if err != nil { // a consumer may allow a larger size
		p = expand.Payload{Compression: p.Codec() + "+", Format: compat.FormatUnknown}
	} else if compat.IsNull(p.Data) {
		return
	}
	if t[p.Compression] == nil {
		t[p.Compression] = &formatTally{counts: map[compat.Format]int{}}
	}
	switch inner := t[p.Compression]; {
	case p.Format == compat.FormatText && len(p.Data) == 1:
		inner.digits++
	case p.Format == compat.FormatText && json.Valid(p.Data):
		inner.counts[compat.FormatJSON]++
	default:
		inner.counts[p.Format]++
	}
}

// contradicting returns a codec that most items have, and that is not the record's.
func (t codecTally) contradicting(recorded queueformat.Description) (codec string, found bool) {
	total := 0
	for _, inner := range t {
		total += inner.digits + sum(inner.counts)
	}
	wantedCompression, wanted := recorded.Split()
	for compression, inner := range t {
		for format, n := range inner.counts {
			fits := format.String() == wanted || format == compat.FormatUnknown && compression != "" ||
				format == compat.FormatJSON && (wanted == queueformat.Text || wanted == queueformat.Jackson)
			if (!fits || compression != wantedCompression) && 2*n > total {
				return compression + format.String(), true
			}
		}
	}
	return "", false
}

// mix returns each codec with its count, the most frequent first, or nil if one
// codec can have written everything.
func (t codecTally) mix() (parts []string) {
	counts, unknown := map[string]int{}, 0
	for compression, inner := range t {
		formats := inner.merged()
		raw := formats[compat.FormatUnknown]
		if compression == "" {
			unknown = raw
		} else if raw == slices.Max(slices.Collect(maps.Values(formats))) {
			counts[strings.TrimSuffix(compression, "+")] = sum(formats)
			continue
		}
		for format, n := range formats {
			if n > 0 && format != compat.FormatUnknown {
				counts[compression+format.String()] = n
			}
		}
	}
	codecs := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(codecs, func(a, b string) int { return counts[b] - counts[a] })
	// Among raw bytes, some look like a codec's by chance.
	if len(codecs) < 2 || unknown >= counts[codecs[0]] {
		return nil
	}
	for _, codec := range codecs {
		parts = append(parts, fmt.Sprintf("%d %s", counts[codec], codec))
	}
	return parts
}

// merged counts what several codecs can have written as the one that the other payloads have.
func (t *formatTally) merged() map[compat.Format]int {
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
	return counts
}

func sum(counts map[compat.Format]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
