// Package quietlog keeps a lasting fault from flooding a log.
package quietlog

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"sync"
	"time"
)

const (
	quietPeriod = time.Minute
	// Errors that name their item differ each time. So in a period a message shows with
	// only maxVariants errors that differ in their numbers alone, and maxCauses in all.
	maxVariants = 3
	maxCauses   = 30
)

// New returns a logger that passes on each message with each cause at most once a minute,
// and then says how many repeats it held back. Messages must be constants, and the cause
// is the attribute that holds an error. Each logger derived by With counts on its own, so
// one queue cannot silence another.
func New(logger *slog.Logger) *slog.Logger {
	return slog.New(limit(logger.Handler()))
}

type handler struct {
	slog.Handler

	mu       sync.Mutex
	messages map[string]map[string]history // by message, and then by cause
}

type history struct {
	logged time.Time
	held   int
	shape  string
}

func limit(next slog.Handler) *handler {
	return &handler{Handler: next, messages: map[string]map[string]history{}}
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler { return limit(h.Handler.WithAttrs(attrs)) }
func (h *handler) WithGroup(name string) slog.Handler       { return limit(h.Handler.WithGroup(name)) }

func (h *handler) Handle(ctx context.Context, record slog.Record) error {
	held, ok := h.admit(record)
	if !ok {
		return nil
	}
	if held > 0 {
		record = record.Clone()
		record.AddAttrs(slog.Int("repeats", held))
	}
	return h.Handler.Handle(ctx, record)
}

func (h *handler) admit(record slog.Record) (held int, ok bool) {
	cause := causeOf(record)
	h.mu.Lock()
	defer h.mu.Unlock()
	causes := h.messages[record.Message]
	if causes == nil {
		causes = map[string]history{}
		h.messages[record.Message] = causes
	}
	past, known := causes[cause]
	if !known {
		maps.DeleteFunc(causes, func(_ string, past history) bool { return record.Time.Sub(past.logged) >= 2*quietPeriod })
		cause, past = placeFor(cause, causes)
	}
	if record.Time.Sub(past.logged) < quietPeriod {
		past.held++
		causes[cause] = past
		return 0, false
	}
	causes[cause] = history{logged: record.Time, shape: past.shape}
	return past.held, true
}

// placeFor returns where a new cause is counted: by itself, or with others if there are too many.
func placeFor(cause string, causes map[string]history) (string, history) {
	shape, variants := variable.ReplaceAllString(cause, "0"), 0
	for _, past := range causes {
		if past.shape == shape {
			variants++
		}
	}
	if variants >= maxVariants {
		cause = shape
	}
	if _, known := causes[cause]; !known && len(causes) >= maxCauses {
		cause, shape = "", ""
	}
	past := causes[cause]
	past.shape = shape
	return cause, past
}

// variable matches what differs between two errors of one cause: a word with a digit in
// it, such as an ID, a port or a duration.
var variable = regexp.MustCompile(`[\w.-]*\d[\w.-]*`)

func causeOf(record slog.Record) (cause string) {
	record.Attrs(func(attr slog.Attr) bool {
		if err, ok := attr.Value.Any().(error); ok {
			cause = fmt.Sprintf("%.200v", err)
		}
		return cause == ""
	})
	return cause
}
