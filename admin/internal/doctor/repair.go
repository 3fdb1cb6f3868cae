package doctor

import (
	"context"
	"errors"
	"hash/maphash"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	// maxIdleRounds is how many rounds may mend nothing before Repair gives up.
	maxIdleRounds = 3
	// maxFalseDuplicates bounds the scans that one reading of the list wastes on entries
	// which it met twice only because the list shifted.
	maxFalseDuplicates = 20
)

// Repaired counts what [Repair] changed; see admin.Repaired.
type Repaired struct{ Relisted, SetAside, Repeats int }

// Repair makes the order list hold exactly the pending entries. It leaves a list that is
// being rebuilt for the caller to finish, and reports that.
func Repair(ctx context.Context, q *store.Queue, progress func(done, total int)) (repaired Repaired, rebuilding bool, err error) {
	r := repair{store: q, seed: maphash.MakeSeed(), progress: progress}
	for idle := 0; idle < maxIdleRounds; {
		before := r.Repaired
		if err := r.round(ctx); err != nil {
			return r.Repaired, false, err
		}
		if r.Repaired != before {
			continue // only a round that finds nothing shows that nothing is left
		}
		if stats, err := q.Stats(ctx); err != nil || stats.OrderList != store.OrderListOn || stats.Listed == stats.Pending {
			return r.Repaired, stats.OrderList == store.OrderListRebuilding, err
		}
		idle++
	}
	return r.Repaired, false, errors.New("the order list still disagrees with the timeout set; try again when the queue is less busy")
}

type repair struct {
	Repaired

	store *store.Queue
	seed  maphash.Seed

	// listed tells, for each entry that was pending before the list was read, whether
	// it has been met there.
	listed map[uint64]bool

	progress    func(done, total int)
	read, total int // entries, in this round
}

func (r *repair) advance(entries int) {
	r.read += entries
	r.progress(r.read, r.total)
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
				removed, err := r.store.RemoveSecondCopy(ctx, entry)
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
