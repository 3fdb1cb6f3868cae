//go:build integration

package production

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/scripts"
)

// The user that the docs create.
const user, password = "rdelay", "PASSWORD"

// The docs' ACL lines, in their order.
const (
	leastLine = iota
	clusterLine
	diskAckLine
	rateLimitLine
	toolsLine
	migrateLine
)

func documentedACL(t *testing.T, line int) string {
	page, err := os.ReadFile("../../docs/operations.md")
	testenv.OK(t, err)
	return regexp.MustCompile(`ACL SETUSER [^\n`+"`]+").FindAllString(string(page), -1)[line]
}

func execute(t *testing.T, server *redis.Client, lines ...string) {
	t.Helper()
	for _, line := range lines {
		var words []any
		for word := range strings.FieldsSeq(line) {
			words = append(words, word)
		}
		testenv.OK(t, server.Do(t.Context(), words...).Err())
	}
}

func logIn(server *redisserver.Server) *redis.Client {
	return redis.NewClient(&redis.Options{Addr: server.Addr(), Username: user, Password: password})
}

// expectNoDenials finds also those that a script or go-redis passes over in silence.
func expectNoDenials(t *testing.T, server *redis.Client) {
	t.Helper()
	for _, entry := range testenv.Must(server.ACLLog(t.Context(), 100).Result()) {
		// go-redis offers its name and version, and takes no for an answer. The health
		// check tries PUBLISH on a channel that it does not need.
		if !strings.HasPrefix(entry.Object, "client") && (entry.Reason != "channel" || !strings.HasPrefix(entry.Object, "rdelay:probe:")) {
			t.Errorf("the %s %q was denied", entry.Reason, entry.Object)
		}
	}
}

func TestLeastACL(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		server := redisserver.Start(t, flavor)
		admin := server.Client()
		execute(t, admin, documentedACL(t, leastLine))
		a := newApp(t, logIn(server))
		tr := a.startTraffic(trafficOptions{consumer: []delayed.Option{neverPoll}})
		a.useEveryOperation()
		a.await("the subscriber pings", func() bool { return a.calls(admin, "ping") > 0 })
		tr.finishUnharmed()
		expectNoDenials(t, admin)

		// Some paths of the scripts are rare, so their text stands in for a run.
		scripted, granted := scriptedCommands(), strings.Split(documentedACL(t, leastLine), " +")[1:]
		for _, command := range scripted {
			if !slices.Contains(granted, command) {
				t.Errorf("a script needs %s", command)
			}
		}
		for _, command := range granted {
			if !slices.Contains(scripted, command) && a.calls(admin, command) == 0 && command != "wait" { // there is no replica
				t.Errorf("nothing needs %s", command)
			}
		}
	})
}

func scriptedCommands() (commands []string) {
	call := regexp.MustCompile(`redis\.p?call\('(\w+)'`)
	for _, source := range scripts.Sources() {
		for _, match := range call.FindAllStringSubmatch(source, -1) {
			commands = append(commands, strings.ToLower(match[1]))
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

func TestLeastACLOnCluster(t *testing.T) {
	t.Parallel()
	for _, flavor := range []redisserver.Flavor{redisserver.Redis6, redisserver.Redis8} {
		parallel(t, string(flavor), func(t *testing.T) {
			cluster := redisserver.StartCluster(t, redisserver.WithFlavor(flavor), withAOF)
			lines := []string{documentedACL(t, leastLine), documentedACL(t, clusterLine)}
			durable := []delayed.Option{delayed.WithReplicaAck(1, time.Minute)}
			if flavor != redisserver.Redis6 {
				lines, durable = append(lines, documentedACL(t, diskAckLine)), append(durable, delayed.WithDiskAck(time.Minute))
			}
			for _, node := range cluster.Nodes() {
				execute(t, node.Client(), lines...)
			}
			options := cluster.Options()
			options.Username, options.Password = user, password
			a := newApp(t, redis.NewClusterClient(options))
			tr := a.startTraffic(trafficOptions{producer: durable})
			a.useEveryOperation()
			tr.survive("slot migration", func() { a.migrateSlowly(cluster) })
			tr.finish(harm{}, harm{})

			for _, node := range cluster.Nodes() {
				execute(t, node.Client(), documentedACL(t, migrateLine))
			}
			a.migrateFromAnotherSlot("jobs", "orders-migrated")
			for _, node := range cluster.Nodes() {
				expectNoDenials(t, node.Client())
			}
		})
	}
}

func TestACLWithoutChannelsTimeOrDangerous(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		server := redisserver.Start(t, flavor)
		admin := server.Client()
		execute(t, admin, "ACL SETUSER rdelay on >PASSWORD ~* resetchannels +@all -@dangerous -time")
		a := newApp(t, logIn(server))
		tr := a.startTraffic(trafficOptions{})
		a.awaitLog("subscription refused; polling instead")
		a.expectNextTransferToMove(a.open("polled"))
		a.useEveryOperation()
		tr.finishUnharmed()
		testenv.Equal(t, "calls of TIME and PUBLISH", a.calls(admin, "time")+a.calls(admin, "publish"), 0)

		unpolled := a.open("unpolled", neverPoll)
		a.await("its first transfer", func() bool { return len(a.transfersOf("unpolled")) > 0 })
		a.offer(a.openProducer("unpolled"), "heard", 0)
		execute(t, admin, "ACL SETUSER rdelay allchannels")
		a.expectTake(unpolled, "heard")
	})
}

// A user that was made for Redisson has no access to the key that wakes a Take.
func TestACLWithoutTheWakeKey(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		server := redisserver.Start(t, flavor)
		admin := server.Client()
		execute(t, admin, "ACL SETUSER rdelay on >PASSWORD ~orders ~redisson_* ~rdelay:[^w]* allchannels +@all")
		a := newApp(t, logIn(server))
		q := a.open("orders")
		a.offer(q, "polled", 100*time.Millisecond)
		a.expectTake(q, "polled")
		a.expectPromptCancel(q, a.polling(admin))
		a.raceCancellations(q)
		testenv.Equal(t, "blocking pops", a.calls(admin, "blpop"), 0)

		execute(t, admin, "ACL SETUSER rdelay resetkeys")
		if _, err := q.Take(a.ctx); !redis.IsPermissionError(err) {
			t.Errorf("without access to the list, Take returned %v", err)
		}
	})
}

// polling returns a condition that holds each time a Take has looked at a list again.
func (a *app) polling(server *redis.Client) func() bool {
	return func() bool {
		before := a.calls(server, "lrange")
		a.await("Take polls", func() bool { return a.calls(server, "lrange") > before })
		return true
	}
}
