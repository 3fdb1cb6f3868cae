package web

import (
	"context"
	"log/slog"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
)

type repeatsKey struct{ queue, after string }

// repeatListing is a page of a queue's repeats.
type repeatListing struct {
	Rows []repeatRow

	more  bool
	bytes int
}

type repeatRow struct {
	Name, Schedule string
	Next           time.Time
	Occurrence     *link // if it is pending
	Stop           link
	Preview        preview
}

type repeatsPanel struct {
	clock
	repeatListing
	pager

	CanChange bool
}

func (in *Inspector) repeatsPanelOf(r *request, queue *admin.Queue, c clock, first link) (*repeatsPanel, error) {
	after := r.name("after")
	l, err := in.repeats.get(r.Context(), repeatsKey{queue.Name(), after}, func(ctx context.Context) (repeatListing, error) {
		return in.readRepeats(ctx, queue, after)
	})
	var next string
	if l.more {
		next = escapeName(l.Rows[len(l.Rows)-1].Name)
	}
	return &repeatsPanel{c, l, pagerOf(r, first, next), in.options.AllowChanges}, err
}

func (in *Inspector) readRepeats(ctx context.Context, queue *admin.Queue, after string) (l repeatListing, err error) {
	for repeat, err := range queue.Repeats(ctx) {
		if l.more = len(l.Rows) == itemsPerPage; err != nil || l.more {
			return l, err
		}
		if l.bytes += len(repeat.Payload); repeat.Name <= after {
			continue
		}
		row := repeatRow{
			Name: repeat.Name, Schedule: repeat.Schedule.String(), Next: repeat.Next, Preview: in.previewOf(repeat.Payload),
			Stop: queueLink(queue.Name()).To("stop-repeat").With("repeat", escapeName(repeat.Name)),
		}
		if repeat.ID != "" {
			row.Occurrence = new(itemLink(queue.Name(), repeat.ID))
		}
		l.Rows = append(l.Rows, row)
	}
	return l, nil
}

func (in *Inspector) stopRepeat(r *request, queue *admin.Queue) error {
	name, back := r.name("repeat"), queueLink(queue.Name()).With("state", repeatsTab)
	var stopped bool
	err := in.change(r, in.logger(r, "stop-repeat", queue).With("repeat", name), func(ctx context.Context) (_ slog.Attr, err error) {
		stopped, err = queue.StopRepeat(ctx, name)
		return slog.Bool("found", stopped), err
	})
	if err != nil {
		return err
	}
	if !stopped {
		return r.redirect(back.With("done", "repeat-gone").String())
	}
	return r.redirect(back.With("done", "repeat-stopped").String())
}

// Behind reports whether nothing has advanced a repeat since it fell due.
func (p *repeatsPanel) Behind(row repeatRow) bool {
	return !row.Next.IsZero() && p.now.Sub(row.Next) > doctor.MaxOverdue
}
