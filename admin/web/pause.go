package web

import (
	"context"
	"log/slog"

	"github.com/rdelay/rdelay/admin"
)

func (in *Inspector) pause(r *request, queue *admin.Queue) error {
	return in.setPaused(r, in.logger(r, "pause", queue), queue.Pause, "paused")
}

func (in *Inspector) resume(r *request, queue *admin.Queue) error {
	return in.setPaused(r, in.logger(r, "resume", queue), queue.Resume, "resumed")
}

func (in *Inspector) setPaused(r *request, log *slog.Logger, set func(context.Context) error, notice string) error {
	if err := in.change(r, log, func(ctx context.Context) (slog.Attr, error) { return slog.Attr{}, set(ctx) }); err != nil {
		return err
	}
	return r.redirect(link{"queue", r.query}.With("done", notice).String())
}
