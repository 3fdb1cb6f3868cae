//go:build integration

package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// grantReadOnly runs the manual's ACL lines, the second of which is for Cluster.
func grantReadOnly(t *testing.T, rdb *redis.Client, lines int) {
	for _, line := range regexp.MustCompile(`ACL SETUSER viewer .*`).FindAllString(string(te.Must(os.ReadFile("../../docs/cli.md"))), lines) {
		var words []any
		for word := range strings.FieldsSeq(line) {
			words = append(words, word)
		}
		te.OK(t, rdb.Do(t.Context(), words...).Err())
	}
}

func TestTheReadOnlyUserSeesAllAndChangesNothing(t *testing.T) {
	check := func(s shell, servers ...*redis.Client) {
		id := strings.TrimSpace(s.run("offer", "--codec=text", "orders", "a", "--in", "1h", "--key", "k"))
		s.rdb.RPush(s.ctx, "orders", "b")
		s.rdb.HSet(s.ctx, "rdelay:items:{orders}", "r", "c", "d", "e")
		s.rdb.ZAdd(s.ctx, "rdelay:retries:{orders}", redis.Z{Score: 4102444800000, Member: "r"})
		s.rdb.ZAdd(s.ctx, "rdelay:dead:{orders}", redis.Z{Score: 1, Member: "d"})
		before := s.run("export", "orders")

		viewer := s.at(strings.Replace(s.url, "//", "//viewer:PASSWORD@", 1))
		for _, line := range []string{
			"queues", "stat orders --json", "ls orders --state all", "ls orders --key k", "ls orders r d " + id, "dead ls orders",
			"ls orders --due-within 2h --contains a --csv", "export orders", "backup order*", "repeat ls orders", "order-list orders",
		} {
			te.Equal(s.t, line, viewer.run(strings.Fields(line)...), s.run(strings.Fields(line)...))
		}
		viewer.refuses(2, "would cancel 3 items", "cancel", "orders", "--state", "all", "--all")
		for _, server := range servers {
			for _, entry := range te.Must(server.ACLLog(s.ctx, 100).Result()) {
				te.Equal(s.t, "the denied "+entry.Object+" is go-redis's greeting", strings.HasPrefix(entry.Object, "client"), true)
			}
		}
		findings, _ := viewer.exits(3, "doctor", "--json")
		te.Equal(s.t, "doctor's errors", strings.Contains(findings, `"error"`), false)
		s.says(findings, "read-only", `"topic":"dead"`)

		for _, line := range []string{
			"offer orders x --in 1s", "take orders --timeout 1m", "cancel orders --key k", "cancel orders --state ready --all --yes",
			"cancel orders --state retrying --all --yes", "reschedule orders --all --by 1h --yes", "reschedule orders --all --at now --yes",
			"dead purge orders --all --yes", "dead send-back orders --all --yes", "pause orders",
		} {
			viewer.exits(1, strings.Fields(line)...)
		}
		te.Equal(s.t, "the queue", s.run("export", "orders"), before)
	}
	for _, flavor := range []redisserver.Flavor{redisserver.Redis6, redisserver.Redis8} {
		t.Run(string(flavor), func(t *testing.T) {
			s, server := onServer(t, redisserver.WithFlavor(flavor))
			grantReadOnly(t, server.Client(), 1)
			check(s, server.Client())
		})
	}
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		cluster := redisserver.StartCluster(t)
		var servers []*redis.Client
		for _, node := range cluster.Nodes() {
			servers = append(servers, node.Client())
			grantReadOnly(t, node.Client(), 2)
		}
		check(newShell(t, "redis://"+cluster.Nodes()[0].Addr(), cluster.Client()), servers...)
	})
}
