package handle

import (
	"bytes"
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

// formatCheck keeps a wrong codec from opening a queue, and has the queue's record
// remember a right one for when the queue is empty. A nil one checks nothing.
type formatCheck struct {
	checkFormat func(payload []byte) error
	own         format.Description
	fingerprint string

	stored   string             // the record's text when the queue was opened
	recorded format.Description // what of it still holds
	record   *record.Queue

	// The record learns the format from the first item that this process writes or
	// reads. These say that it has, or that it need not.
	written, proven atomic.Bool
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
	if f.stored = found.Format; c.trustCodec {
		f.proven.Store(true)
		return nil
	}
	f.recorded = format.Parse(found.Format)
	if len(found.Sample) == 0 && found.Noted.Err == nil && !found.Noted.HasWork {
		f.recorded.Layouts = nil // no item of those is left
	}
	if class := f.own.UnreadLayout(f.recorded); class != "" {
		return wrongCodec(fmt.Errorf("the class %s has changed, and items of another version may be waiting, which Kryo would read as wrong values; "+
			`"rdelay gen --previous" writes a codec that reads both`, class))
	}

	var failures []error
	counted, proven := 0, false
	for _, payload := range found.Sample {
		if err := f.checkFormat(payload); err != nil {
			failures = append(failures, err)
		} else if compat.IsNull(payload) {
			continue // it fits any type
		} else {
			proven = proven || f.isEvidence(payload)
		}
		counted++
	}
	switch mostFail := 2*len(failures) > counted; {
	case mostFail && slices.Contains(f.recorded.Proven, f.fingerprint):
		c.Log.Warn("most of the sampled items do not fit the codec, though it has been proven on this queue", "err", failures[0])
	case mostFail:
		return wrongCodec(fmt.Errorf("%d of %d sampled items do not fit: %w", len(failures), counted, failures[0]))
	case proven:
		f.proven.Store(true)
	default:
		return wrongCodec(f.own.Conflict(f.recorded))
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
		f.note(true)
	}
}

// encoded is for a payload that is about to be stored. That proves nothing, but others
// must know what now waits.
func (f *formatCheck) encoded() {
	if f != nil && !f.written.Load() && !f.written.Swap(true) && !f.proven.Load() {
		f.note(false)
	}
}

// decoded gives a consumer that opened an empty queue its proof.
func (f *formatCheck) decoded(payload []byte) {
	if f == nil || f.proven.Load() || compat.IsNull(payload) || f.proven.Swap(true) {
		return
	}
	f.note(f.isEvidence(payload) && f.checkFormat(payload) == nil)
}

func (f *formatCheck) note(proven bool) {
	own := f.own.Written()
	if proven {
		own.Proven = []string{f.fingerprint}
	}
	if text := own.Merge(f.recorded).Marshal(); text != f.stored && text != "" {
		f.record.SetFormat(text)
	}
}
