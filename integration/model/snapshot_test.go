//go:build integration

package model

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// crossOff takes a page off a list, and returns an entry that the sorted set lacks.
var crossOff = redis.NewScript(`
for _, entry in ipairs(redis.call('LPOP', KEYS[1], 5000)) do
  if redis.call('ZREM', KEYS[2], entry) == 0 then
    return entry
  end
end
return ''
`)

// compareSnapshot copies both keys at one instant, and compares the copies in pages,
// since one long script would make the clients time out.
func (r *round) compareSnapshot(ctx context.Context) error {
	const list, set = "snapshot:list", "snapshot:set"
	tx := r.rdb.TxPipeline()
	tx.Copy(ctx, r.keys.Order, list, 0, true)
	tx.Copy(ctx, r.keys.Timeout, set, 0, true)
	listed, pending := tx.LLen(ctx, list), tx.ZCard(ctx, set)
	if _, err := tx.Exec(ctx); err != nil {
		return err
	}
	if listed.Val() != pending.Val() {
		return fmt.Errorf("the order list holds %d entries, and the sorted set %d", listed.Val(), pending.Val())
	}
	for left := listed.Val(); left > 0; left -= 5000 {
		stray, err := crossOff.Run(ctx, r.rdb, []string{list, set}).Text()
		if err != nil {
			return err
		}
		if stray != "" {
			return fmt.Errorf("%q is in the order list twice, or not in the sorted set", stray)
		}
	}
	r.snapshots.Add(1)
	return nil
}
