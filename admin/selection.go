package admin

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	sampleSize = 10
	// maxSampleBytes ends a sample early, since a selection may be kept for a while.
	maxSampleBytes = 1 << 20
	// targetChunkSize keeps a long list of targets from being copied as it grows.
	targetChunkSize = 64 << 10
)

// SelectOptions configures [Queue.Select]. The zero value is ready to use.
type SelectOptions struct {
	// Save, if set, gets the selected items as an export, which [Queue.Import] reads.
	// The export is complete when Select returns, and so before any item is changed.
	// See [Selection.TrimSaved] for afterwards.
	Save io.Writer

	Progress Progress // counts the items read
}

// Selection is the items that matched a selector when [Queue.Select] read them. An
// action on it touches no others, so what a person confirmed is what happens, and an
// item that is rescheduled moves once even if it then matches again.
//
// It takes about 13 bytes of memory for each pending item, and 40 for any other.
type Selection struct {
	Tally

	Sample []Item // the first matches, ten at most

	queue   *Queue
	states  []State
	targets map[State]*targetList
	absent  int // the IDs that named no item
}

// Select finds the items that match, for [Selection.Remove], [Selection.Reschedule] or
// [Selection.Release]. It changes nothing. To act on one item or a list, name them in
// [Selector.IDs].
//
// No action rests on a guess. Items with [Item.Guess] are left out, and it fails with
// [rdelay.ErrInvalid] if no others match. It fails so too if items match an expression that
// has [Tally.UnknownFields]. Write value?.name for a field that every item may lack.
func (q *Queue) Select(ctx context.Context, selector Selector, options SelectOptions) (*Selection, error) {
	return handle.Call(q.core, "select", func() (*Selection, error) {
		s, err := q.newSearch(selector, "", options.Progress)
		if err != nil {
			return nil, err
		}
		s.noGuesses = true
		selection := &Selection{queue: q, states: s.filter.States, targets: map[State]*targetList{}}
		if options.Save == nil {
			err = s.run(ctx, selection.add)
		} else {
			err = selection.addAndSave(ctx, s, options.Save)
		}
		if err != nil {
			return nil, err
		}
		selection.Tally, selection.absent = s.tally, max(len(s.filter.IDs)-s.tally.Read, 0)
		if s.guess != nil && s.tally.Matched == 0 {
			return nil, fault.Invalid("no item matches for certain; %v", s.guess)
		}
		if err := s.tally.Misspelt(); err != nil && s.tally.Matched > 0 {
			return nil, fault.Invalid("%v", err)
		}
		return selection, nil
	})
}

func (s *Selection) addAndSave(ctx context.Context, search *search, w io.Writer) error {
	stats, err := s.queue.store.Stats(ctx)
	if err != nil {
		return err
	}
	out := queuefile.NewWriter(w, s.queue.Name(), stats)
	var writeErr error
	err = search.run(ctx, func(r *row) bool {
		writeErr = out.Item(*r.stored)
		return writeErr == nil && s.add(r)
	})
	if err = cmp.Or(writeErr, err); err != nil {
		return err
	}
	return out.Close(true)
}

func (s *Selection) add(r *row) bool {
	if len(s.Sample) < sampleSize && !slices.ContainsFunc(s.Sample, func(i Item) bool { return len(i.Payload) > maxSampleBytes }) {
		s.Sample = append(s.Sample, r.Item)
	}
	if s.targets[r.State] == nil {
		s.targets[r.State] = &targetList{}
	}
	switch list := s.targets[r.State]; r.State {
	case StatePending:
		list.noteIfDueSoon(r.Item)
		list.add(r.stored.Member.Score, r.stored.Tag)
	case StateReady:
		digest := digestOf(r.Payload)
		list.add(store.Score(r.Position), string(digest[:]))
	default:
		list.add(r.stored.Member.Score, r.ID)
	}
	return true
}

// target is what it takes to find a selected item again.
type target struct {
	score store.Score // of a ready item, its position
	name  string      // a pending item's tag, a ready item's digest, or else the ID
	index int         // in its list
}

// wholeMilliseconds is how many low bits are zero in the float of a due time, for any before 2109.
const wholeMilliseconds = 11

// targetList packs targets into bytes, so that millions fit in memory. They come in order
// of score, so each holds only the difference from the one before, which is mostly a byte or two.
type targetList struct {
	chunks [][]byte
	length int
	last   uint64 // the bits of the last score
	fates  []fate // by index

	dueSoon []payloadDigest // by index, of the first pending items
}

func (l *targetList) add(score store.Score, name string) {
	if last := len(l.chunks) - 1; last < 0 {
		l.chunks = append(l.chunks, nil)
	} else if len(l.chunks[last])+2*binary.MaxVarintLen64+len(name) > targetChunkSize {
		l.chunks = append(l.chunks, make([]byte, 0, targetChunkSize))
	}
	chunk := &l.chunks[len(l.chunks)-1]
	difference := math.Float64bits(float64(score)) - l.last
	l.last += difference
	*chunk = binary.AppendUvarint(*chunk, bits.RotateLeft64(difference, -wholeMilliseconds))
	*chunk = append(binary.AppendUvarint(*chunk, uint64(len(name))), name...)
	l.length, l.fates = l.length+1, append(l.fates, unreached)
}

func (l *targetList) all() iter.Seq[target] {
	return func(yield func(target) bool) {
		index, last := 0, uint64(0)
		for _, chunk := range l.chunks {
			for ; len(chunk) > 0; index++ {
				difference, scoreWidth := binary.Uvarint(chunk)
				last += bits.RotateLeft64(difference, wholeMilliseconds)
				size, sizeWidth := binary.Uvarint(chunk[scoreWidth:])
				chunk = chunk[scoreWidth+sizeWidth:]
				if !yield(target{store.Score(math.Float64frombits(last)), string(chunk[:size]), index}) {
					return
				}
				chunk = chunk[size:]
			}
		}
	}
}
