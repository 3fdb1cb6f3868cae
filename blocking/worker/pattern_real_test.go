//go:build integration

package worker_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// grant runs the nth ACL line of a page of the manual, for the queues named tenant:….
func grant(t *testing.T, server *redis.Client, page string, nth int) {
	text := te.Must(os.ReadFile("../../docs/" + page))
	line := regexp.MustCompile(`(?m)^ACL SETUSER .*`).FindAllString(string(text), -1)[nth]
	var words []any
	for word := range strings.FieldsSeq(strings.ReplaceAll(line, "orders", "tenant:")) {
		words = append(words, word)
	}
	te.OK(t, server.Do(t.Context(), words...).Err())
}

func TestAPatternOnClusterWithTheDocumentedACL(t *testing.T) {
	t.Parallel()
	e, cluster := te.New(t), redisserver.StartCluster(t)
	for _, node := range cluster.Nodes() {
		grant(t, node.Client(), "operations.md", 0)
		grant(t, node.Client(), "operations.md", 1)
		grant(t, node.Client(), "patterns.md", 0)
	}
	options := cluster.Options()
	options.Username, options.Password = "rdelay", "PASSWORD"
	rdb := redis.NewClusterClient(options)
	t.Cleanup(func() { rdb.Close() })
	e.Client = e.NewClient(rdb)
	s := newTenants(t, e)

	// fill gives each master a pending item and a ready one, in queues of their own.
	fill := func(stage string) (want []string) {
		for i, filled := 0, map[*redisserver.Server]int{}; len(want) < 2*len(cluster.Masters()); i++ {
			name := fmt.Sprint("tenant:", stage, i)
			master := cluster.MasterFor(name)
			switch filled[master]++; filled[master] {
			case 1:
				s.offer(name, "v")
			case 2:
				te.OK(t, rdb.RPush(e.Ctx, name, "v").Err())
				te.OK(t, s.producer(name).Close())
			default:
				continue
			}
			want = append(want, "tenant:* "+name+" v")
		}
		return want
	}
	before := fill("before")
	s.handle("tenant:*")
	s.run()
	s.expect(before...)
	s.expect(fill("after")...)
	for _, node := range cluster.Nodes() {
		for _, entry := range te.Must(node.Client().ACLLog(e.Ctx, 100).Result()) {
			// go-redis offers its name and version, and takes no for an answer.
			if !strings.HasPrefix(entry.Object, "client") {
				t.Errorf("the %s %q was denied", entry.Reason, entry.Object)
			}
		}
	}

	cluster.Failover("tenant:moved")
	s.offer("tenant:moved", "v")
	s.expect("tenant:* tenant:moved v")
}
