package admin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/timetext"
)

const followInterval = 200 * time.Millisecond

// MigrateOptions configures [Queue.Migrate]. The zero value is ready to use.
type MigrateOptions struct {
	// Unit is that of the scores, [time.Second] or [time.Millisecond]. If it is zero,
	// all scores must be times from 2001 to 2286 in one and the same of the two.
	Unit time.Duration

	// Codec encodes each member. If it is nil, a member's bytes are the payload.
	Codec compat.Codec[string]

	// Follow keeps moving new members, five times a second and through outages,
	// until the context ends.
	Follow bool

	Progress Progress
}

// Migrate moves a hand-made queue into q: a sorted set at the key source, whose
// members are payloads and whose scores are Unix times. It returns how many members
// it moved, also on an error. It checks them all first, so a score whose unit is
// unclear is [rdelay.ErrInvalid] before anything moves.
//
// No member is lost or doubled, so Migrate may be killed, and the set's old producers and
// consumers may keep running. Between two Cluster slots, a kill can leave one batch on its
// way, which the next run delivers first.
func (q *Queue) Migrate(ctx context.Context, source string, options MigrateOptions) (int, error) {
	return handle.Call(q.core, "migrate", func() (int, error) {
		switch {
		case source == "" || q.store.Keys.Owns(source):
			return 0, fault.Invalid("%.100q cannot be the source: it must be a plain sorted set, with another name than the queue", source)
		case options.Unit != 0 && options.Unit != time.Second && options.Unit != time.Millisecond:
			return 0, fault.Invalid("the unit must be a second or a millisecond, not %v", options.Unit)
		}
		m := &migration{MigrateOptions: options, core: q.core, source: source}
		err := q.core.Change(ctx, store.Server, func() error { return m.run(ctx) })
		if errors.Is(err, fault.ErrWrongType) && !errors.Is(m.checkQueue(ctx), fault.ErrWrongType) {
			err = fmt.Errorf("%w: the source %.100q is not a sorted set", fault.ErrWrongType, source)
		}
		return m.moved, err
	})
}

type migration struct {
	MigrateOptions

	core     *handle.Core
	source   string
	inferred time.Duration // the unit of the scores so far
	moved    int
}

func (m *migration) checkQueue(ctx context.Context) error {
	return m.core.Store.CheckTypes(ctx, m.core.Store.Keys.Lasting()...)
}

func (m *migration) run(ctx context.Context) error {
	if err := m.checkQueue(ctx); err != nil {
		return err
	}
	err := store.Each(m.core.Store.Pages(ctx, m.source), func(member store.Member) error {
		_, err := m.convert(member)
		return err
	})
	if err != nil {
		return err
	}
	ctx, release := m.core.Scope.Bind(ctx)
	defer release()
	for {
		err := m.sweep(ctx)
		if !m.Follow || link.Permanent(err) || errors.Is(err, fault.ErrTooLarge) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			m.core.Log.Error("migration failed; trying again", "error", err)
		}
		if !backoff.Sleep(ctx, followInterval) {
			return link.Interrupted(ctx, nil)
		}
	}
}

// sweep moves every member that is in the set now.
func (m *migration) sweep(ctx context.Context) error {
	stranded, err := m.core.Store.Adopt(ctx, m.source, nil)
	if m.moved += stranded; err != nil {
		return err
	}
	left, err := m.core.Store.CountPlain(ctx, m.source)
	if left == 0 {
		return err
	}
	total := m.moved + left
	for page, err := range m.core.Store.Pages(ctx, m.source) {
		if err != nil {
			return err
		}
		adoptees := make([]store.Adoptee, len(page))
		for i, member := range page {
			if adoptees[i], err = m.convert(member); err != nil {
				return err
			}
		}
		moved, err := m.core.Store.Adopt(ctx, m.source, adoptees)
		m.moved += moved
		if m.Progress.report(m.moved, total); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) convert(member store.Member) (store.Adoptee, error) {
	adoptee := store.Adoptee{Member: member}
	var err error
	if adoptee.Due, err = m.due(float64(member.Score)); err == nil {
		adoptee.Payload, err = queuefile.Encode(m.Codec, member.Value)
	}
	if err == nil {
		err = m.core.CheckSize(adoptee.Payload)
	}
	if err != nil {
		return adoptee, fault.InvalidAt(fmt.Sprintf("member %.60q with the score %.20s", member.Value, member.Score), err)
	}
	return adoptee, nil
}

var unitNames = map[time.Duration]string{time.Second: "seconds", time.Millisecond: "milliseconds"}

func (m *migration) due(score float64) (store.Score, error) {
	unit, evident := m.Unit, timetext.UnitOf(score)
	if unit == 0 {
		if evident == 0 {
			return 0, errors.New("its unit is unclear: it is no time from 2001 to 2286 in Unix seconds or milliseconds, so name the unit")
		}
		if timetext.SpellsDate(score) {
			return 0, errors.New("it could be a date or a Unix time; if it is a Unix time, name the unit")
		}
		if m.inferred == 0 {
			m.inferred = evident
		}
		unit = m.inferred
	}
	if evident != 0 && evident != unit {
		return 0, fmt.Errorf("it looks like %s, but the set's scores are taken to be %s", unitNames[evident], unitNames[unit])
	}
	due := timetext.ToMillis(score, unit)
	if score < 0 || due > store.MaxDue {
		return 0, fmt.Errorf("it is no due time in %s", unitNames[unit])
	}
	return store.Score(due), nil
}
