// Package quietlog keeps a lasting fault from flooding a log.
package quietlog

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const quietPeriod = time.Minute

// New returns a logger that passes on each message at most once a minute, and
// then says how many repeats it held back. Messages must be constants. Each
// logger derived by With counts on its own, so one queue cannot silence another.
func New(logger *slog.Logger) *slog.Logger {
	return slog.New(limit(logger.Handler()))
}

type handler struct {
	slog.Handler

	mu       sync.Mutex
	messages map[string]history
}

type history struct {
	logged time.Time
	held   int
}

func limit(next slog.Handler) *handler {
	return &handler{Handler: next, messages: map[string]history{}}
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
	h.mu.Lock()
	defer h.mu.Unlock()
	past := h.messages[record.Message]
	if record.Time.Sub(past.logged) < quietPeriod {
		h.messages[record.Message] = history{logged: past.logged, held: past.held + 1}
		return 0, false
	}
	h.messages[record.Message] = history{logged: record.Time}
	return past.held, true
}
