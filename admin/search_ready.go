package admin

import (
	"context"
	"slices"
)

const (
	// maxShift is how far towards the head a cursor follows the item that it comes after.
	maxShift = 2000
	// maxPutBack is how far towards the tail items that are put back may push another.
	maxPutBack = 10_000
)

func (q *Queue) readReady(ctx context.Context, from cursor, next emit) error {
	position, err := q.resumeReady(ctx, from)
	if err != nil {
		return err
	}
	_, err = emitPages(q.store.WalkReady(ctx, position), next)
	return err
}

// resumeReady returns the position after the cursor's item. If that has been taken it
// is the head, and if consumers have shifted it too far to find, where it was.
func (q *Queue) resumeReady(ctx context.Context, from cursor) (int, error) {
	if from.count == 0 {
		return 0, nil
	}
	isLast := func(payload []byte) bool {
		digest := digestOf(payload)
		return string(digest[:]) == from.member.Value
	}
	page, err := q.store.ReadyAt(ctx, from.count-1)
	if err != nil || len(page.Payloads) > 0 && isLast(page.Payloads[0]) {
		return from.count, err
	}
	start := max(from.count-maxShift, 0)
	for position := start; position <= from.count; position = page.End {
		if page, err = q.store.ReadyAt(ctx, position); err != nil {
			return 0, err
		}
		if i := slices.IndexFunc(page.Payloads, isLast); i >= 0 {
			return position + i + 1, nil
		}
		if len(page.Payloads) == 0 {
			return start, nil // the list has become shorter than that
		}
	}
	if start == 0 {
		return 0, nil
	}
	return from.count, nil
}

// counted counts rows, and passes over the first ones.
func counted(skip int, next emit) emit {
	count := 0
	return func(rows []row) bool {
		for i := range rows {
			count++
			rows[i].count = count
		}
		return next(slices.DeleteFunc(rows, func(r row) bool { return r.count <= skip }))
	}
}

// readReadyByRef looks for each item where it was seen, and for the rest from the head.
func (q *Queue) readReadyByRef(ctx context.Context, refs []string, skip int, next emit) error {
	next = counted(skip, next)
	shifted, reach := map[payloadDigest]int{}, 0
	for _, text := range refs {
		ref, ok := parseReadyRef(text)
		if !ok {
			continue
		}
		page, err := q.store.ReadyAt(ctx, ref.position)
		switch {
		case err != nil:
			return err
		case len(page.Payloads) == 0 || digestOf(page.Payloads[0]) != ref.digest:
			shifted[ref.digest]++
			reach = max(reach, ref.position+maxPutBack)
		case !next(rowsOf(page.Items())[:1]):
			return nil
		}
	}
	if len(shifted) == 0 {
		return nil
	}
	return q.readReady(ctx, cursor{}, func(rows []row) bool {
		within := rows[len(rows)-1].Position < reach
		return next(slices.DeleteFunc(rows, func(r row) bool { return !takeOne(shifted, r.Payload) })) && within && len(shifted) > 0
	})
}

// takeOne takes a payload out of a multiset, and reports whether it was there.
func takeOne(counts map[payloadDigest]int, payload []byte) bool {
	digest := digestOf(payload)
	count := counts[digest]
	if count > 1 {
		counts[digest]--
	} else {
		delete(counts, digest)
	}
	return count > 0
}
