package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Tally says what a search has met.
type Tally struct {
	Read, Matched int
	MatchedIn     map[State]int // nil if nothing matched

	// Unreadable counts the items of which it is unknown whether they match: the payload
	// cannot be decoded or searched in full, or the expression fails on it. They are not
	// among the matches. Cause says what was wrong with the first.
	Unreadable int
	Cause      error

	// Guessed counts the items with [Item.Guess]. A search has them among its matches. A
	// [Selection] does not, and counts them as unreadable.
	Guessed int

	// UnknownFields are those that [Selector.Where] names and no decoded payload has,
	// such as "value.knid". They are nil to the expression, and likely misspelt.
	UnknownFields []string
}

// Misspelt returns an error that names the UnknownFields, if there are any. The matches
// then mean nothing: value.knid != "COUPON" is true of every item.
func (t Tally) Misspelt() error {
	if len(t.UnknownFields) == 0 {
		return nil
	}
	return fmt.Errorf("no item that was read has %s; check the spelling, or write ?. before a field that all may lack", strings.Join(t.UnknownFields, " or "))
}

// Search gives visit each item that matches, until it returns false. It reads as
// [Queue.Items] does, state by state, and changes nothing. The tally also holds after
// an error. Progress counts the items read, and may be nil.
func (q *Queue) Search(ctx context.Context, selector Selector, progress Progress, visit func(Item) bool) (Tally, error) {
	return handle.Call(q.core, "search", func() (Tally, error) {
		s, err := q.newSearch(selector, "", progress)
		if err != nil {
			return Tally{}, err
		}
		err = s.run(ctx, func(r *row) bool { return visit(r.Item) })
		return s.tally, err
	})
}

// Count is [Queue.Search] for the tally alone. A selector with nothing but states and times
// takes one call for each state, reads no item, and so counts malformed entries too.
func (q *Queue) Count(ctx context.Context, selector Selector, progress Progress) (Tally, error) {
	return handle.Call(q.core, "count", func() (Tally, error) {
		s, err := q.newSearch(selector, "", progress)
		if err != nil {
			return Tally{}, err
		}
		if f := s.filter; len(f.IDs) > 0 || f.Key+f.ErrorContains+f.ErrorLike != "" || f.readsPayloads() {
			err = s.run(ctx, func(*row) bool { return true })
			return s.tally, err
		}
		candidates, err := s.countCandidates(ctx)
		for state, n := range candidates {
			s.tally.add(state, n)
		}
		return s.tally, err
	})
}

func (t *Tally) add(state State, matches int) {
	if matches == 0 {
		return
	}
	if t.MatchedIn == nil {
		t.MatchedIn = map[State]int{}
	}
	t.Matched += matches
	t.MatchedIn[state] += matches
}

// progressInterval bounds the silence within one page of items that are slow to decode.
const progressInterval = 100 * time.Millisecond

// search is one pass over the items that a filter may match.
type search struct {
	queue     *Queue
	filter    *filter
	progress  Progress
	from      cursor
	full      func() bool // if set and true, the search ends before the next item
	noGuesses bool

	tally   Tally
	guess   error // why the first guess is one
	total   int
	last    *row // the last one read
	stopped bool // before the end
}

func (q *Queue) newSearch(selector Selector, from string, progress Progress) (*search, error) {
	f, err := selector.compile()
	if err != nil {
		return nil, err
	}
	s := &search{queue: q, filter: f, progress: progress}
	if s.from, err = parseCursor(from, f.States); s.from.state != "" {
		f.States = f.States[slices.Index(f.States, s.from.state):]
	}
	return s, err
}

func (s *search) run(ctx context.Context, visit func(*row) bool) error {
	if where := s.filter.where; where != nil {
		where.Resume(s.from.seen)
		defer func() { s.tally.UnknownFields = where.UnknownFields() }()
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	for _, state := range s.filter.States {
		if err := s.runOn(ctx, state, visit); err != nil || s.stopped {
			return err
		}
	}
	return nil
}

// prepare asks Redis for the time and the total, where they are needed.
func (s *search) prepare(ctx context.Context) error {
	f := s.filter
	if s.total = len(f.IDs); s.progress == nil || s.total > 0 || f.Key != "" {
		if f.DueWithin == 0 {
			return nil
		}
		_, err := s.readClock(ctx)
		return err
	}
	candidates, err := s.countCandidates(ctx)
	for _, n := range candidates {
		s.total += n
	}
	return err
}

// readClock turns DueWithin into a bound.
func (s *search) readClock(ctx context.Context) (store.Stats, error) {
	stats, err := s.queue.store.Stats(ctx)
	if f := s.filter; f.DueWithin > 0 {
		f.high = min(f.high, store.Score(stats.Now.Add(f.DueWithin+time.Millisecond-1).UnixMilli()))
	}
	return stats, err
}

// countCandidates counts the items after the cursor that are within the filter's times.
func (s *search) countCandidates(ctx context.Context) (map[State]int, error) {
	stats, err := s.readClock(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[State]int{}
	for _, state := range s.filter.States {
		from := s.cursorIn(state)
		count, low := stats.Ready-from.count, s.filter.low
		if from.state != "" {
			low = max(low, from.member.Score)
		}
		if state != StateReady {
			if count, err = s.queue.store.CountBetween(ctx, s.queue.store.Keys.SetOf(store.State(state)), low, s.filter.high); err != nil {
				return nil, err
			}
		}
		counts[state] = max(count, 0)
	}
	return counts, nil
}

func (s *search) cursorIn(state State) cursor {
	if s.from.state == state {
		return s.from
	}
	return cursor{}
}

func (s *search) runOn(ctx context.Context, state State, visit func(*row) bool) error {
	read := func(ctx context.Context, next emit) error {
		return s.queue.readRows(ctx, state, s.filter, s.cursorIn(state), next)
	}
	var visitErr error
	examine := func(rows []row) bool {
		visitErr = s.examine(ctx, rows, visit)
		s.progress.report(s.tally.Read, s.total)
		return visitErr == nil && !s.stopped
	}
	var readErr error
	if s.filter.readsPayloads() {
		readErr = readAhead(ctx, read, examine)
	} else {
		readErr = read(ctx, examine)
	}
	return cmp.Or(visitErr, readErr)
}

func (s *search) examine(ctx context.Context, rows []row, visit func(*row) bool) error {
	reported := time.Now()
	for i := range rows {
		if i > 0 && s.progress != nil && time.Since(reported) > progressInterval {
			s.progress(s.tally.Read, s.total)
			reported = time.Now()
		}
		r := &rows[i]
		if s.stopped = s.full != nil && s.full(); s.stopped {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		matches, cause := s.filter.matches(r)
		s.last = r
		s.tally.Read++
		if r.Guess = matches && cause != nil; r.Guess {
			if s.tally.Guessed++; s.guess == nil {
				s.guess = fmt.Errorf("a match is only a guess from the payload's bytes: %w", cause)
			}
			if cause = nil; s.noGuesses {
				cause = s.guess
			}
		}
		if cause != nil {
			s.tally.Unreadable++
			s.tally.Cause = cmp.Or(s.tally.Cause, cause)
		} else if matches {
			s.tally.add(r.State, 1)
			if s.stopped = !visit(r); s.stopped {
				return nil
			}
		}
	}
	return nil
}

// readAhead lets Redis produce the next page while this one is decoded.
func readAhead(ctx context.Context, read func(context.Context, emit) error, next emit) error {
	ctx, cancel := context.WithCancel(ctx)
	pages := make(chan []row)
	defer func() {
		cancel()
		for range pages { //nolint:revive // it only waits for the reader to end
		}
	}()
	var err error
	go func() {
		defer close(pages)
		err = read(ctx, func(rows []row) bool {
			pages <- rows
			return true // once ctx has ended, the next call fails
		})
	}()
	for rows := range pages {
		if !next(rows) {
			return nil
		}
	}
	return err
}

func (q *Queue) searchAll(ctx context.Context, selector Selector, visit func(*row) bool) error {
	s, err := q.newSearch(selector, "", nil)
	if err != nil {
		return err
	}
	return s.run(ctx, visit)
}
