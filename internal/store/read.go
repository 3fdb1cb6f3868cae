package store

import (
	"context"
	"iter"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

var (
	lookupScript         = link.NewScript("lookup", link.Repeatable)
	pendingHoldersScript = link.NewScript("pending_holders", link.Repeatable)
	firstOfferedScript   = link.NewScript("first_offered", link.Repeatable)
	pendingPageScript    = link.NewScript("pending_page", link.Repeatable)
	pageScript           = link.NewScript("page", link.Repeatable)
)

// Pending is an item that has not been transferred.
type Pending struct {
	ID      ID
	Payload []byte
	Key     string
}

// Member is an element of a sorted set.
type Member struct {
	Value string
	Score Score
}

func (m Member) pending() (Pending, bool) {
	entry, err := compat.ParseEntry([]byte(m.Value))
	return Pending{ID: ID{Due: m.Score, Tag: entry.Tag}, Payload: entry.Payload}, err == nil
}

// Len returns the number of pending items.
func (q *Queue) Len(ctx context.Context) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "zcard", q.Keys.Timeout)
	return reply.Int(), err
}

// readTarget calls a script until it has got past the stale holders of a key.
func (q *Queue) readTarget(ctx context.Context, script *link.Script, target Target) (link.Reply, error) {
	for {
		if reply, err := q.run(ctx, q.link.Borrowed, script, target.appendTo(nil)...); reply.Text() != "again" {
			return reply, err
		}
	}
}

// Lookup reads one pending item. By key it may find a retry, whose ID has no tag.
func (q *Queue) Lookup(ctx context.Context, target Target) (Pending, bool, error) {
	reply, err := q.readTarget(ctx, lookupScript, target)
	if reply.Text() == "behind" {
		return Pending{}, false, ErrBehind
	}
	if payload := reply.At(3); !payload.IsNil() {
		return Pending{ID: ID{Due: scoreOf(reply.At(0))}, Payload: payload.Bytes(), Key: target.Key}, true, nil
	}
	item, ok := Member{Score: scoreOf(reply.At(0)), Value: reply.At(1).Text()}.pending()
	item.Key = reply.At(2).Text()
	return item, ok, err
}

// PendingHolding returns the pending items that hold a key, the first due first, and
// reports false if they are too many to return them all.
func (q *Queue) PendingHolding(ctx context.Context, key Target) (holders []Pending, all bool, err error) {
	reply, err := q.readTarget(ctx, pendingHoldersScript, key)
	if reply.Text() == "behind" {
		return nil, false, ErrBehind
	}
	return pendingOf(reply.At(1)), reply.At(0).Bool(), err
}

// pendingOf reads {due time, entry, ...}, without malformed entries.
func pendingOf(rows link.Reply) (items []Pending) {
	for row := range rows.Rows(2) {
		if item, ok := (Member{Score: scoreOf(row.At(0)), Value: row.At(1).Text()}).pending(); ok {
			items = append(items, item)
		}
	}
	return items
}

// First returns the pending item that was offered first or, if the order list
// does not say, the one that is due first.
func (q *Queue) First(ctx context.Context) (Pending, bool, error) {
	for {
		id, listed, err := q.firstOffered(ctx)
		if err != nil {
			return Pending{}, false, err
		}
		if !listed {
			break
		}
		if item, ok, err := q.Lookup(ctx, Target{ID: id}); ok || err != nil {
			return item, ok, err
		}
	}
	for page, err := range q.PendingPages(ctx) {
		if err != nil {
			return Pending{}, false, err
		}
		if len(page) > 0 {
			return page[0], true, nil
		}
	}
	return Pending{}, false, nil
}

func (q *Queue) firstOffered(ctx context.Context) (ID, bool, error) {
	reply, err := q.run(ctx, q.link.Borrowed, firstOfferedScript)
	return idOf(reply), reply.Len() > 0, err
}

// Pages reads a sorted set in order. It yields every member that stays in the set
// meanwhile, once. An error ends it.
func (q *Queue) Pages(ctx context.Context, set string) iter.Seq2[[]Member, error] {
	return q.pagesAfter(ctx, set, beforeAll)
}

func (q *Queue) pagesAfter(ctx context.Context, set string, after Member) iter.Seq2[[]Member, error] {
	return paged(after, func(score, member string) ([]Member, error) {
		reply, err := q.runWith(ctx, q.link.Borrowed, pageScript, extraKeys{"timeout": set}, score, member)
		return membersOf(reply), err
	}, func(m Member) Member { return m })
}

func (q *Queue) pendingAfter(ctx context.Context, after Member) iter.Seq2[[]Item, error] {
	return paged(after, func(score, entry string) ([]Item, error) {
		reply, err := q.run(ctx, q.link.Borrowed, pendingPageScript, score, entry)
		items := entryItems(StatePending, membersOf(reply.At(0)))
		for i := range items {
			items[i].Key, items[i].KeyShared = reply.At(1).At(i).Text(), reply.At(2).At(i).Text() != ""
		}
		return items, err
	}, func(item Item) Member { return item.Member })
}

// paged reads each page from the last member of the one before.
func paged[T any](after Member, read func(score, member string) ([]T, error), memberOf func(T) Member) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		score := after.Score.String()
		if after == beforeAll {
			score = ""
		}
		for {
			page, err := read(score, after.Value)
			if err != nil {
				yield(nil, err)
			}
			if len(page) == 0 {
				return
			}
			after = memberOf(page[len(page)-1])
			if score = after.Score.String(); !yield(page, nil) {
				return
			}
		}
	}
}

// PendingPages reads the pending items in due order, without malformed entries.
func (q *Queue) PendingPages(ctx context.Context) iter.Seq2[[]Pending, error] {
	return func(yield func([]Pending, error) bool) {
		for page, err := range q.Walk(ctx, StatePending) {
			var items []Pending
			for _, item := range page {
				if item.Malformed == nil {
					items = append(items, Pending{ID: item.PendingID(), Payload: item.Payload, Key: item.Key})
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(items, nil) {
				return
			}
		}
	}
}
