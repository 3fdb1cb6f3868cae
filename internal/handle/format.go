package handle

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/record"
	"github.com/rdelay/rdelay/internal/store"
)

// maxDecodesTried bounds the search for a proof, since some queues never hold one and
// each try costs as much as a decode and an encode.
const maxDecodesTried = 16

// formatCheck keeps a wrong codec from opening a queue, and has the queue's record
// remember a right one for when the queue is empty. A nil one checks nothing.
type formatCheck struct {
	checkFormat func(payload []byte) error
	own         format.Description
	fingerprint string

	trusted bool   // the codec replaces whatever the record has
	stored  string // the record's text when the queue was opened
	record  *record.Queue

	// The record learns the format from the first item that this process writes, and
	// from the first that proves the codec.
	written, proven atomic.Bool
	decodesTried    atomic.Int32
}

// newFormatCheck returns nil for a codec that fits anything.
func newFormatCheck[T any](codec compat.Codec[T]) *formatCheck {
	checker, checks := codec.(interface{ CheckFormat(payload []byte) error })
	if !checks {
		return nil
	}
	own := format.Of(codec)
	return &formatCheck{checkFormat: checker.CheckFormat, own: own, fingerprint: own.Fingerprint(reflect.TypeFor[T]())}
}

// judge returns an ErrWrongCodec if the sample or the record speaks against the codec.
func (f *formatCheck) judge(c *Core, found store.Inspected) error {
	if f == nil {
		return nil
	}
	if f.stored, f.trusted = found.Format, c.trustCodec; f.trusted {
		f.proven.Store(true)
		return nil
	}
	// An empty queue does not clear a layout, since Java may still be writing it.
	recorded := format.Parse(found.Format)
	if class := f.own.UnreadLayout(recorded); class != "" {
		return wrongCodec(fmt.Errorf("the class %s has changed, and items of another version may be waiting or still to come, which Kryo would read as wrong values; "+
			`"rdelay gen --previous" writes a codec that reads both`, class))
	}

	var failure error
	fitting, failing, proven := 0, 0, false
	for _, sampled := range found.Sample {
		if err := f.checkFormat(sampled.Payload); err != nil {
			failure, failing = cmp.Or(failure, err), failing+sampled.Items
		} else if !compat.IsNull(sampled.Payload) { // which fits any type
			fitting, proven = fitting+sampled.Items, proven || f.isEvidence(sampled.Payload)
		}
	}
	mostFail, conflict := failing > fitting, f.own.Conflict(recorded)
	switch {
	case mostFail && slices.Contains(recorded.Proven, f.fingerprint):
		c.Log.Warn("most of the sampled items do not fit the codec, though it has been proven on this queue", "err", failure)
	case mostFail && failing == 1 && recorded.IsProven() && conflict == nil:
		// Any change to the Go type changes the fingerprint, and one item may be a stray.
		c.Log.Warn("the only item does not fit the codec, though its format has been proven on this queue", "err", failure)
	case mostFail:
		return wrongCodec(fmt.Errorf("by a sample, %d of %d items do not fit: %w", failing, failing+fitting, failure))
	case proven:
		f.proven.Store(true)
	case recorded.IsProven():
		return wrongCodec(conflict)
	}
	return nil
}

func wrongCodec(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w (for a deliberate change, see rdelay.WithoutCodecCheck)", fault.ErrWrongCodec, cause)
}

// isEvidence reports whether a payload that fits the codec also speaks against the others.
// A codec for text reads all of Jackson's payloads, and Jackson reads a bare number.
func (f *formatCheck) isEvidence(payload []byte) bool {
	switch detected := compat.Detect(payload); {
	case compat.IsNull(payload):
		return false
	case f.own.Codec == format.Text:
		return detected != compat.FormatJackson && (detected != compat.FormatJSON || !bytes.HasPrefix(payload, []byte(`"`)))
	default:
		return detected != compat.FormatText
	}
}

// opened takes the queue's record, once there is one to tell.
func (f *formatCheck) opened(record *record.Queue) {
	if f == nil {
		return
	}
	if f.record = record; f.proven.Load() {
		f.note()
	}
}

// encoded is for a payload that is about to be stored. That proves nothing, but others
// must know what now waits.
func (f *formatCheck) encoded() {
	if f != nil && !f.written.Load() && !f.written.Swap(true) && !f.proven.Load() {
		f.note()
	}
}

// decoded gives a consumer that opened an empty queue its proof.
func (f *formatCheck) decoded(payload []byte) {
	if f == nil || f.proven.Load() || f.decodesTried.Load() >= maxDecodesTried || compat.IsNull(payload) {
		return
	}
	f.decodesTried.Add(1)
	if f.isEvidence(payload) && f.checkFormat(payload) == nil && !f.proven.Swap(true) {
		f.note()
	}
}

func (f *formatCheck) note() {
	if text := f.revise(f.stored); text != f.stored && text != "" {
		f.record.ChangeFormat(store.FormatChange{Seen: f.stored, Revise: f.revise})
	}
}

// revise returns the record's text with what this process knows.
func (f *formatCheck) revise(stored string) string {
	own := f.own.Written()
	if f.proven.Load() {
		own.Proven = []string{f.fingerprint}
	}
	if f.trusted {
		return own.Marshal()
	}
	return format.Parse(stored).Learn(own).Marshal()
}
