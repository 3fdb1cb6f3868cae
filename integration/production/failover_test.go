//go:build integration

package production

import (
	"cmp"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

var withAOF = redisserver.WithConfig("appendonly yes", "appendfsync always")

// anyHarm is what asynchronous replication, or a restart without persistence, can do.
var anyHarm = harm{lost: some, doubled: some}

// outage is a fault that can be repeated.
type outage struct {
	strike        func()
	mend          func()        // after the recovery; may be nil
	taken, worked harm          // for all rounds
	lease         time.Duration // shortLease if 0
}

const rounds, warmRounds = 4, 2

func TestOutages(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T) (*app, outage){
		"restart with AOF": func(t *testing.T) (*app, outage) {
			server := redisserver.Start(t, withAOF)
			return newApp(t, server.Client()), outage{strike: server.Restart, taken: harm{lost: rounds * takers}, worked: harm{doubled: some}}
		},
		"restart without persistence": func(t *testing.T) (*app, outage) {
			server := redisserver.Start(t)
			return newApp(t, server.Client()), outage{strike: server.Restart, taken: harm{lost: some}, worked: harm{lost: some}}
		},
		"Cluster master killed": func(t *testing.T) (*app, outage) {
			return clusterOutage(t, (*redisserver.Server).Kill, (*redisserver.Server).Restart)
		},
		"Cluster master frozen": func(t *testing.T) (*app, outage) {
			return clusterOutage(t, (*redisserver.Server).Freeze, (*redisserver.Server).Thaw)
		},
		"CLUSTER FAILOVER": func(t *testing.T) (*app, outage) {
			cluster := redisserver.StartCluster(t)
			return newApp(t, steadyClient(cluster)), outage{strike: func() { cluster.Failover("orders") }}
		},
		"slot migration": func(t *testing.T) (*app, outage) {
			cluster := redisserver.StartCluster(t)
			a := newApp(t, steadyClient(cluster))
			return a, outage{strike: func() { a.migrateSlowly(cluster) }, lease: time.Minute} // no lease can be renewed meanwhile
		},
		"Sentinel master killed": func(t *testing.T) (*app, outage) {
			return sentinelOutage(t, (*redisserver.Server).Kill, (*redisserver.Server).Restart)
		},
		"Sentinel master frozen": func(t *testing.T) (*app, outage) {
			return sentinelOutage(t, (*redisserver.Server).Freeze, (*redisserver.Server).Thaw)
		},
	} {
		parallel(t, name, func(t *testing.T) {
			alone(t, func() {
				a, o := prepare(t)
				a.outlast(name, o)
			})
		})
	}
}

// steadyClient starts no goroutine for each node that it has yet to meet, which
// would come and go in the count.
func steadyClient(cluster *redisserver.Cluster) *redis.ClusterClient {
	options := cluster.Options()
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClusterClient(options)
}

func clusterOutage(t *testing.T, fail, revive func(*redisserver.Server)) (*app, outage) {
	cluster := redisserver.StartCluster(t)
	var master *redisserver.Server
	return newApp(t, steadyClient(cluster)), outage{
		strike: func() { master = cluster.MasterFor("orders"); fail(master) },
		mend:   func() { revive(master); cluster.AwaitHealthy() },
		taken:  anyHarm, worked: anyHarm,
	}
}

func sentinelOutage(t *testing.T, fail, revive func(*redisserver.Server)) (*app, outage) {
	group := redisserver.StartSentinel(t)
	var master *redisserver.Server
	return newApp(t, group.Client()), outage{
		strike: func() { master = group.Master(); fail(master) },
		mend: func() {
			group.Master() // or a sentinel that lags could send clients to the revived one
			revive(master)
			group.Rejoin()
		},
		taken: anyHarm, worked: anyHarm,
	}
}

// migrateSlowly keeps the traffic's keys split between two masters until that
// has been in the way.
func (a *app) migrateSlowly(cluster *redisserver.Cluster) {
	source := cluster.MasterFor("orders").Client()
	defer source.Close()
	refusals := func() int { return a.info(source, "total_error_replies:") }
	migration := cluster.BeginMigration("orders")
	migration.Move("redisson_delay_queue_timeout:"+takenName, "redisson_delay_queue:"+workedName)
	before := refusals()
	a.await("calls meet the split slot", func() bool { return refusals() > before+20 })
	migration.Finish()
}

// outlast repeats a fault under traffic. The first rounds open connections to
// the other servers, and the later ones must add nothing to what those left.
func (a *app) outlast(name string, o outage) {
	tr := a.startTraffic(trafficOptions{lease: cmp.Or(o.lease, shortLease)})
	unpolled := a.open("unpolled", neverPoll)
	repeat := func(times int) {
		for range times {
			tr.survive(name, o.strike)
			if o.mend != nil {
				o.mend()
				// A replica can be online for a second before its stream starts.
				replicated := a.openProducer("{orders}:probe", delayed.WithReplicaAck(1, time.Minute))
				a.await("the replica has caught up", func() bool { return testenv.ErrOf(replicated.Offer(a.ctx, "", time.Hour)) == nil })
				replicated.Close()
			}
		}
	}
	repeat(warmRounds)
	before := tr.footprint()
	repeat(rounds - warmRounds)
	after := tr.footprint()
	for try := 0; try < 5 && after.exceeds(before); try++ { // a leak stays, and a timeout under way does not
		after = tr.footprint()
	}
	a.t.Logf("%+v after %d rounds, and %+v after %d", before, warmRounds, after, rounds)
	if after.exceeds(before) {
		_ = pprof.Lookup("goroutine").WriteTo(a.t.Output(), 1) // only an aid
		a.t.Error("goroutines or memory grew")
	}

	a.offer(a.openProducer("unpolled"), "heard", 0)
	a.expectTake(unpolled, "heard")
	tr.finish(o.taken, o.worked)
}
