package admin_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const source = "jobs"

func addJobs(e *te.Env, score float64, members ...string) {
	for _, member := range members {
		te.Must(e.Redis.ZAdd(e.Ctx, source, redis.Z{Score: score, Member: member}).Result())
	}
}

func TestMigrateReadsEitherUnit(t *testing.T) {
	for _, c := range []struct {
		score float64
		unit  time.Duration
		want  int64
	}{
		{1798761600, 0, 1798761600000},
		{1798761600.123, 0, 1798761600123},
		{1798761600.1234, 0, 1798761600124},
		{1798761600123, 0, 1798761600123},
		{0, time.Second, 0},
		{60, time.Second, 60000},
		{60, time.Millisecond, 60},
	} {
		e := te.New(t)
		addJobs(e, c.score, "\xff job")
		te.Equal(t, "moved", te.Must(open(e).Migrate(e.Ctx, source, admin.MigrateOptions{Unit: c.unit})), 1)
		item := items(e, admin.StatePending)[0]
		te.Equal(t, "due", item.Time.UnixMilli(), c.want)
		te.Equal(t, "payload", string(item.Payload), "\xff job")
		te.Equal(t, "keys", allKeys(e), []string{keys.Order, keys.Timeout})
	}
}

func TestMigrateRefusesBeforeAnythingMoves(t *testing.T) {
	for _, c := range []struct {
		score   float64
		options admin.MigrateOptions
		want    string
	}{
		{42, admin.MigrateOptions{}, "unit is unclear"},
		{2027010509, admin.MigrateOptions{}, "could be a date"},
		{1798761600e6, admin.MigrateOptions{}, "unit is unclear"},
		{1798761600e3, admin.MigrateOptions{}, "looks like milliseconds"},
		{1798761601, admin.MigrateOptions{Unit: time.Millisecond}, "looks like seconds"},
		{math.Inf(1), admin.MigrateOptions{Unit: time.Second}, "no due time"},
		{-1, admin.MigrateOptions{Unit: time.Second}, "no due time"},
		{1798761601, admin.MigrateOptions{Unit: time.Minute}, "the unit must be"},
		{1798761601, admin.MigrateOptions{Codec: compat.String()}, "UTF-8"},
	} {
		e := te.New(t)
		addJobs(e, 1798761600, numbered("job", 501)...)
		addJobs(e, c.score, "\xff")
		te.Fails(t, te.ErrOf(open(e).Migrate(e.Ctx, source, c.options)), rdelay.ErrInvalid, c.want)
		te.Equal(t, "keys", allKeys(e), []string{source})
	}
}

func TestMigrateRefusesAWrongSource(t *testing.T) {
	e := te.New(t)
	for _, key := range []string{"", name, keys.Timeout, compat.KeysOf("other").Timeout, "rdelay:dead:{other}"} {
		te.Fails(t, te.ErrOf(open(e).Migrate(e.Ctx, key, admin.MigrateOptions{})), rdelay.ErrInvalid, "cannot be the source")
	}
	e.Redis.RPush(e.Ctx, source, "x")
	te.Fails(t, te.ErrOf(open(e).Migrate(e.Ctx, source, admin.MigrateOptions{})), rdelay.ErrWrongType, `"jobs" is not a sorted set`)
}

func TestMigrateSurvivesALostReplyAndAStop(t *testing.T) {
	e, jobs := te.NewProxied(t), numbered("job", 1200)
	addJobs(e, 4102444800, jobs...)
	dropped := e.Proxy.DropReply(func(c faultproxy.Command) bool { return len(c) > 1000 })
	ctx, cancel := context.WithCancel(e.Ctx)
	te.Fails(t, te.ErrOf(open(e).Migrate(ctx, source, admin.MigrateOptions{Progress: func(int, int) { cancel() }})), context.Canceled)
	te.Receive(e.Ctx, t, dropped)
	te.Equal(t, "the rest", te.Must(open(e).Migrate(e.Ctx, source, admin.MigrateOptions{})), 700)
	te.Equal(t, "pending", payloads(e, admin.StatePending), jobs)
	checkListed(t, e)
}

// meddler is a codec that acts while a member is between being read and being moved.
type meddler struct {
	compat.Codec[string]

	calls  int
	meddle func()
}

func (m *meddler) Encode(text string) ([]byte, error) {
	if m.calls++; m.calls == 4 { // the first three are the check
		m.meddle()
	}
	return []byte(text), nil
}

func TestMigrateYieldsToTheOldConsumersAndProducers(t *testing.T) {
	e := te.New(t)
	addJobs(e, 4102444800, "taken", "postponed", "untouched")
	codec := &meddler{meddle: func() {
		e.Redis.ZRem(e.Ctx, source, "taken")
		addJobs(e, 4102444801, "postponed")
	}}
	te.Equal(t, "moved", te.Must(open(e).Migrate(e.Ctx, source, admin.MigrateOptions{Codec: codec})), 2)
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"untouched", "postponed"})
	te.Equal(t, "postponed to", items(e, admin.StatePending)[1].Time, farFuture.Add(time.Second))
}

func TestMigrateFollowsUntilTheClientCloses(t *testing.T) {
	e := te.New(t)
	q, ended := open(e), make(chan error)
	go func() { ended <- te.ErrOf(q.Migrate(e.Ctx, source, admin.MigrateOptions{Follow: true})) }()
	for i := range 2 {
		addJobs(e, 4102444800, "the same job")
		e.Await("it moves", func() bool { return te.Must(q.Stats(e.Ctx)).Pending == i+1 })
	}
	e.Client.Close()
	te.Fails(t, te.Receive(e.Ctx, t, ended), rdelay.ErrClosed)
}
