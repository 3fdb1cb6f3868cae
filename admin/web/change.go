package web

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

// logger returns one for what a request does to a queue.
func (in *Inspector) logger(r *request, action string, queue *admin.Queue) *slog.Logger {
	user, _, _ := r.BasicAuth()
	if in.options.User != nil {
		user = in.options.User(r.Request)
	}
	return in.options.Logger.With("action", action, "queue", queue.Name(), "user", user, "from", r.RemoteAddr)
}

// change makes a change of one call, which a viewer who leaves must not cut short.
// The log gets the result that write returns.
func (in *Inspector) change(r *request, log *slog.Logger, write func(context.Context) (slog.Attr, error)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), redisTimeout)
	defer cancel()
	result, err := write(ctx)
	in.changed(log.With(result), err)
	return err
}

// changed logs a change, and makes the next pages show it.
func (in *Inspector) changed(log *slog.Logger, err error) {
	in.overviews.clear()
	in.summaries.clear()
	in.listings.clear()
	in.repeats.clear()
	in.items.clear()
	in.errorGroups.clear()
	switch {
	case errors.Is(err, rdelay.ErrOutcomeUnknown), errors.Is(err, rdelay.ErrNotDurable):
		log.Warn("rdelay: inspector: outcome of change unknown", "error", err)
	case err != nil:
		log.Warn("rdelay: inspector: change did not finish", "error", err)
	default:
		log.Info("rdelay: inspector: change made")
	}
}
