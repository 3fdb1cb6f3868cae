//go:build integration

package production

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const far = 4102444800 // the year 2100, in Unix seconds

// meddler is a codec that runs a function before each member is encoded.
type meddler struct {
	compat.Codec[string]

	meddle func()
}

func (m meddler) Encode(text string) ([]byte, error) {
	m.meddle()
	return []byte(text), nil
}

func migrateAcrossSlots(t *testing.T, a *app, cluster *redisserver.Cluster) {
	const source, name, transit = "{b}old", "{a}new", "rdelay:migrating:{b}:{b}old:{a}new"
	q := te.Must(admin.Open(a.consumer, name))
	migrate := func(codec compat.Codec[string]) (int, error) {
		return q.Migrate(a.ctx, source, admin.MigrateOptions{Codec: codec})
	}
	pending := func() int { return te.Must(q.Stats(a.ctx)).Pending }

	a.rdb.ZAdd(a.ctx, source, redis.Z{Score: far, Member: "taken"}, redis.Z{Score: far, Member: "postponed"}, redis.Z{Score: far, Member: "untouched"})
	calls := 0
	te.Must(migrate(meddler{meddle: func() {
		if calls++; calls == 4 { // the first three are the check
			a.rdb.ZRem(a.ctx, source, "taken")
			a.rdb.ZAdd(a.ctx, source, redis.Z{Score: far + 1, Member: "postponed"})
		}
	}}))
	te.Equal(t, "pending beside old consumers and producers", pending(), 2)

	destination := cluster.MasterFor(name).Client()
	a.rdb.ZAdd(a.ctx, source, redis.Z{Score: far, Member: "late"})
	te.OK(t, destination.ConfigSet(a.ctx, "maxmemory", "1").Err())
	_, err := migrate(nil)
	te.OK(t, destination.ConfigSet(a.ctx, "maxmemory", "0").Err())
	te.Fails(t, err, rdelay.ErrOutOfMemory, "again")
	batch := te.Must(a.rdb.Dump(a.ctx, transit).Result())
	te.Equal(t, "moved by the next run", te.Must(migrate(nil)), 1)
	te.Equal(t, "pending", pending(), 3)

	// This is what a kill leaves just after the queue has stored the batch.
	te.OK(t, a.rdb.Restore(a.ctx, transit, 0, batch).Err())
	te.Must(te.Must(q.Select(a.ctx, admin.Selector{}, admin.SelectOptions{})).Remove(a.ctx, admin.ActionOptions{}))
	te.Equal(t, "moved after a kill", te.Must(migrate(nil)), 0)
	te.Equal(t, "pending after a kill", pending(), 0)
	te.Equal(t, "left behind", a.rdb.Exists(a.ctx, source, transit).Val(), 0)

	te.Fails(t, te.ErrOf(q.Migrate(a.ctx, "no}tag", admin.MigrateOptions{})), rdelay.ErrInvalid, "hash tag")
}

func (a *app) migrateFromAnotherSlot(source, name string) {
	q := te.Must(admin.Open(a.producer, name))
	te.OK(a.t, a.rdb.ZAdd(a.ctx, source, redis.Z{Score: far, Member: "a"}, redis.Z{Score: far, Member: "b"}).Err())
	te.Equal(a.t, "migrated", te.Must(q.Migrate(a.ctx, source, admin.MigrateOptions{})), 2)
	te.Equal(a.t, "pending", te.Must(q.Stats(a.ctx)).Pending, 2)
}
