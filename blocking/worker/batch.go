package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/runner"
	"github.com/rdelay/rdelay/internal/store"
)

// BatchHandler does the work of several items. It returns [Each] to give them results
// of their own. Any other result, and a panic, applies to all as it would in a [Handler].
type BatchHandler[T any] func(ctx context.Context, batch []Message[T]) error

// HandleBatch is [Handle] for a handler that takes up to size items at once, from 1 to 500.
// Once an item is ready, the worker waits at most that long for the batch to fill.
// Meanwhile the items stay in Redis.
//
// Each item keeps its own lease, attempts and result, and one that the codec cannot read
// fails alone. A batch takes one handler's place, and [WithTimeout] limits it as a whole.
// Weights, [WithMaxInFlight] and rate limits count its items. A rate limit spaces its
// permits evenly, so a batch then holds at most 3% of the limit, plus one. It also
// ends early after about 1 MiB of payloads.
func HandleBatch[T any](group *Group, queue *blocking.Queue[T], size int, wait time.Duration, handler BatchHandler[T], options ...Option) error {
	return handleWith(group, queue, options, func(h *handle.Queue[T], c config) error {
		switch {
		case size < 1 || size > store.MaxLeases:
			return fault.Invalid("HandleBatch needs a size of 1 to %d, not %d", store.MaxLeases, size)
		case wait < 0:
			return fault.Invalid("HandleBatch needs a wait that is not negative, not %v", wait)
		case handler == nil:
			return fault.Invalid("the handler is nil")
		}
		wrapped, err := wrap(handler.onMessage, c.middleware)
		if err != nil {
			return err
		}
		c.BatchSize, c.BatchWait = size, wait
		return addLane(group, h, c, false, func(ctx context.Context, items []*runner.Item) error { return runBatch(ctx, h, wrapped, items) })
	})
}

// onMessage is the handler as a middleware sees it. Either may sort or copy the batch, so
// from here on each result goes by the ID that is now beside it.
func (handler BatchHandler[T]) onMessage(ctx context.Context, m Message[[]Message[T]]) error {
	err := handler(ctx, m.Value)
	list, ok := resultsIn(err)
	if !ok {
		return err
	}
	if list, err = withIDs(list, m.Value); err != nil || !slices.ContainsFunc(list.results, isFailure) {
		return err
	}
	return list
}

func withIDs[T any](list each, batch []Message[T]) (each, error) {
	if len(list.results) != len(batch) {
		return list, fmt.Errorf("the handler returned %d results for a batch of %d", len(list.results), len(batch))
	}
	list.byID = make(map[string]error, len(batch))
	for i, m := range batch {
		list.byID[m.ID] = list.results[i]
	}
	if _, blank := list.byID[""]; blank || len(list.byID) < len(batch) {
		return list, errors.New("the handler overwrote messages of its batch, so its results cannot be matched to the items")
	}
	return list, nil
}

var errNoResult = errors.New("the batch's results have none for this item")

func runBatch[T any](ctx context.Context, h *handle.Queue[T], handler Handler[[]Message[T]], items []*runner.Item) error {
	all := Message[[]Message[T]]{Queue: h.Name, Value: make([]Message[T], 0, len(items))}
	results := make(runner.Results, len(items))
	for i, item := range items {
		var m Message[T]
		if m, results[i] = messageOf(h, item); results[i] == nil {
			all.Value, all.Attempt = append(all.Value, m), max(all.Attempt, m.Attempt)
		}
	}
	if len(all.Value) == 0 {
		return results
	}
	err := handler(ctx, all)
	list, hasList := resultsIn(err)
	if hasList && list.byID == nil { // a middleware's own
		list, err = withIDs(list, all.Value)
		hasList = err == nil
	}
	for i, item := range items {
		switch own, found := list.byID[item.ID]; {
		case results[i] != nil: // it could not be decoded
		case !hasList:
			results[i] = err
		case found:
			results[i] = own
		default:
			results[i] = errNoResult
		}
	}
	return results
}

// Each returns a [BatchHandler]'s result from one for each message, in the batch's order.
// Each of those means what it would from a [Handler]. A list of another length fails
// the whole batch. [errors.Is] finds every one of them in the result.
func Each(results []error) error { return each{results: slices.Clone(results)} }

type each struct {
	results []error
	byID    map[string]error // once they are matched to a batch
}

func isFailure(err error) bool { return err != nil }

func (e each) Error() string {
	failures := slices.DeleteFunc(slices.Clone(e.results), func(err error) bool { return err == nil })
	if len(failures) == 0 {
		return fmt.Sprintf("%d results, and no failure", len(e.results))
	}
	return fmt.Sprintf("%d of %d items failed, the first with: %v", len(failures), len(e.results), failures[0])
}

// Is stands in for Unwrap, through which one item's NoRetry could apply to all.
func (e each) Is(target error) bool {
	return slices.ContainsFunc(e.results, func(err error) bool { return errors.Is(err, target) })
}

// resultsIn finds a handler's list of results, which a middleware may have wrapped. One that
// was joined with another error, or given to NoRetry or RetryAfter, no longer says that any item is done.
func resultsIn(err error) (results each, found bool) {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // errors.As would look into joined errors
		case each:
			return err, true
		case *runner.ChoiceError:
			return each{}, false
		}
	}
	return each{}, false
}
