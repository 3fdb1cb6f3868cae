package admin

import (
	"context"
	"errors"
	"hash/maphash"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// maxIdleRounds is how many rounds may mend nothing before Repair gives up.
	maxIdleRounds = 3
	// maxFalseDuplicates bounds the scans that one reading of the list wastes on entries
	// which it met twice only because the list shifted.
	maxFalseDuplicates = 20
)

// RepairOptions configures [Queue.Repair]. The zero value is ready to use.
type RepairOptions struct {
	// Progress counts the entries read in one round, and starts from 0 in the next.
	// Rounds go on until one finds nothing to mend.
	Progress Progress
}

// Repaired counts what [Queue.Repair] changed.
type Repaired struct {
	Relisted int // pending entries that the order list lacked
	SetAside int // entries that only the order list held
	Repeats  int // second copies removed from the order list
}

// Repair makes the order list hold exactly the pending entries again, as it does
// not after one of the two keys is evicted or deleted. It returns what it changed,
// also on an error, and drops no payload.
//
// An entry that the list lacks is appended. An entry that only the list holds has
// lost its due time, so it is set aside, where [Queue.SendBack] can deliver it.
//
// A list that is off stays off, and a rebuild that is under way is finished.
//
// The queue may be in use, and Repair may be stopped and run again. It keeps a
// hash of each pending entry in memory.
func (q *Queue) Repair(ctx context.Context, options RepairOptions) (Repaired, error) {
	return handle.Call(q.core, "repair", func() (Repaired, error) {
		r := repair{store: q.store, seed: maphash.MakeSeed(), progress: options.Progress}
		for idle := 0; idle < maxIdleRounds; {
			before := r.Repaired
			if err := r.round(ctx); err != nil {
				return r.Repaired, err
			}
			if r.Repaired != before {
				continue // only a round that finds nothing shows that nothing is left
			}
			switch stats, err := q.store.Stats(ctx); {
			case stats.OrderList == store.OrderListRebuilding:
				return r.Repaired, q.finishRebuild(ctx)
			case err != nil, stats.OrderList == store.OrderListOff, stats.Listed == stats.Pending:
				return r.Repaired, err
			}
			idle++
		}
		return r.Repaired, errors.New("the order list still disagrees with the timeout set; try again when the queue is less busy")
	})
}

type repair struct {
	Repaired

	store *store.Queue
	seed  maphash.Seed

	// listed tells, for each entry that was pending before the list was read, whether
	// it has been met there.
	listed map[uint64]bool

	progress    Progress
	read, total int // entries, in this round
}

func (r *repair) advance(entries int) {
	r.read += entries
	r.progress.report(r.read, r.total)
}

func (r *repair) hash(entry string) uint64 { return maphash.String(r.seed, entry) }

func (r *repair) round(ctx context.Context) error {
	stats, err := r.store.Stats(ctx)
	if err != nil {
		return err
	}
	r.listed, r.read, r.total = map[uint64]bool{}, 0, stats.Pending+stats.Listed
	for page, err := range r.store.Pages(ctx, r.store.Keys.Timeout) {
		if err != nil {
			return err
		}
		for _, member := range page {
			r.listed[r.hash(member.Value)] = false
		}
		r.advance(len(page))
	}
	if err := r.weedList(ctx); err != nil {
		return err
	}
	if stats, err = r.store.Stats(ctx); err != nil || stats.Listed >= stats.Pending || stats.OrderList != store.OrderListOn {
		return err
	}
	r.total += stats.Pending
	return r.fillList(ctx)
}

// weedList rids the order list of orphans and duplicates.
func (r *repair) weedList(ctx context.Context) error {
	falseDuplicates := 0
	for page, err := range r.store.Audit(ctx, true) {
		if err != nil {
			return err
		}
		r.SetAside += page.Orphans
		for _, entry := range page.Pending {
			hash := r.hash(entry)
			if r.listed[hash] && falseDuplicates < maxFalseDuplicates {
				removed, err := r.store.Unrepeat(ctx, entry)
				if err != nil {
					return err
				}
				if removed {
					r.Repeats++
				} else {
					falseDuplicates++
				}
			}
			r.listed[hash] = true
		}
		r.advance(len(page.Pending) + page.Orphans)
	}
	return nil
}

// fillList appends the entries that were pending all along and never met.
func (r *repair) fillList(ctx context.Context) error {
	for page, err := range r.store.Pages(ctx, r.store.Keys.Timeout) {
		if err != nil {
			return err
		}
		var missing []string
		for _, member := range page {
			if met, known := r.listed[r.hash(member.Value)]; known && !met {
				missing = append(missing, member.Value)
			}
		}
		appended, err := r.store.Relist(ctx, missing)
		if r.Relisted += appended; err != nil {
			return err
		}
		r.advance(len(page))
	}
	return nil
}
