//go:build unix

package redisserver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

const (
	shardCount = 3
	slotCount  = 16384
)

// Cluster is a Redis Cluster of three shards, each a master and its replica. A
// master is replaced after two seconds' silence.
type Cluster struct {
	tb     TB
	shards [shardCount][2]*Server
	ids    map[*Server]string
}

// StartCluster returns once every slot is served and every shard can fail over.
// The options apply to each node.
func StartCluster(tb TB, options ...Option) *Cluster {
	tb.Helper()
	set := settings{flavor: Default}.with(options...)
	set.role = []string{
		"cluster-enabled yes",
		"cluster-node-timeout 2000",
		"cluster-replica-validity-factor 0", // a replica may take over however stale it is
		"repl-ping-replica-period 1",
	}
	if set.flavor != Redis60 { // which lacks the setting
		set.role = append(set.role, "cluster-allow-replica-migration no")
	}
	c := &Cluster{tb: tb, ids: map[*Server]string{}}
	for i := range c.shards {
		c.shards[i] = [2]*Server{start(tb, set), start(tb, set)}
		addSlots := []any{"CLUSTER", "ADDSLOTS"}
		for slot := i * slotCount / shardCount; slot < (i+1)*slotCount/shardCount; slot++ {
			addSlots = append(addSlots, slot)
		}
		c.shards[i][0].mustDo(addSlots...)
	}
	c.introduceNodes()
	for _, shard := range c.shards {
		await(tb, "a replica to meet its master", func() error {
			return shard[1].do("CLUSTER", "REPLICATE", c.ids[shard[0]]).Err()
		})
	}
	c.AwaitHealthy()
	return c
}

// introduceNodes has every pair meet, which is quicker than gossip.
func (c *Cluster) introduceNodes() {
	c.tb.Helper()
	nodes := c.Nodes()
	for i, node := range nodes {
		c.ids[node] = fmt.Sprint(node.mustDo("CLUSTER", "MYID").Val())
		node.mustDo("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		for _, earlier := range nodes[:i] {
			node.mustDo("CLUSTER", "MEET", host, earlier.port)
		}
	}
}

// Nodes returns all six nodes.
func (c *Cluster) Nodes() []*Server {
	var nodes []*Server
	for _, shard := range c.shards {
		nodes = append(nodes, shard[:]...)
	}
	return nodes
}

// Addrs returns the addresses of all nodes.
func (c *Cluster) Addrs() []string { return addrs(c.Nodes()) }

// Options returns new options for a client of the cluster.
func (c *Cluster) Options() *redis.ClusterOptions {
	return &redis.ClusterOptions{Addrs: c.Addrs(), TLSConfig: c.shards[0][0].tlsConfig()}
}

// Client returns a new client of the cluster, which is closed on cleanup.
func (c *Cluster) Client() *redis.ClusterClient {
	return closeOnCleanup(c.tb, redis.NewClusterClient(c.Options()))
}

// Masters returns each shard's master. If one is killed or frozen, it waits
// for its successor.
func (c *Cluster) Masters() []*Server {
	c.tb.Helper()
	masters := make([]*Server, shardCount)
	for i, shard := range c.shards {
		await(c.tb, "a master", func() error {
			err := errors.New("no node of the shard answers")
			for _, masters[i] = range answering(shard[:]) {
				if err = c.agree(masters[i], "master"); err == nil {
					break
				}
			}
			return err
		})
	}
	return masters
}

// MasterFor returns the one of [Cluster.Masters] that owns the key's slot.
func (c *Cluster) MasterFor(key string) *Server {
	c.tb.Helper()
	masters := c.Masters()
	slot := masters[0].slotOf(key)
	for _, master := range masters {
		if owns(master.describe(c.ids[master]), slot) {
			return master
		}
	}
	c.tb.Fatalf("redisserver: no master owns slot %d", slot)
	return nil
}

// ReplicaFor returns the other node in the shard of [Cluster.MasterFor],
// whatever its state.
func (c *Cluster) ReplicaFor(key string) *Server {
	c.tb.Helper()
	return c.partner(c.MasterFor(key))
}

// Failover runs CLUSTER FAILOVER in the key's shard, and returns the new master
// once the cluster is healthy again.
func (c *Cluster) Failover(key string) *Server {
	c.tb.Helper()
	replica := c.ReplicaFor(key)
	replica.mustDo("CLUSTER", "FAILOVER")
	await(c.tb, "the failover", func() error { return c.agree(replica, "master") })
	c.AwaitHealthy()
	return replica
}

// AwaitHealthy waits until the nodes that are neither killed nor frozen agree on
// their roles, the replicas among them are online, and every slot is served.
func (c *Cluster) AwaitHealthy() {
	c.tb.Helper()
	await(c.tb, "a healthy cluster", func() error {
		var err error
		for _, master := range c.Masters() {
			if replica := c.partner(master); replica.answers() {
				err = errors.Join(err, replica.follows(master), c.agree(replica, "slave"))
			}
		}
		for _, node := range answering(c.Nodes()) {
			err = errors.Join(err, node.says("cluster_state:ok", "CLUSTER", "INFO"))
		}
		return err
	})
}

func (c *Cluster) partner(node *Server) *Server {
	nodes := c.Nodes()
	return nodes[slices.Index(nodes, node)^1]
}

// agree returns an error unless all answering nodes give the node just that flag.
func (c *Cluster) agree(node *Server, flag string) error {
	for _, witness := range answering(c.Nodes()) {
		fields := witness.describe(c.ids[node])
		if len(fields) < 3 || strings.TrimPrefix(fields[2], "myself,") != flag {
			return fmt.Errorf("%s sees %s as %q, not as %s", witness.Addr(), node.Addr(), fields, flag)
		}
	}
	return nil
}

// describe returns the fields of a node's line in CLUSTER NODES, if it has one.
func (s *Server) describe(id string) []string {
	table, _ := s.do("CLUSTER", "NODES").Text() // A node that is loading knows nobody yet.
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, id) {
			return strings.Fields(line)
		}
	}
	return nil
}

// owns reads the slots and ranges that follow a line's eight fixed fields.
func owns(fields []string, slot int) bool {
	return len(fields) > 8 && slices.ContainsFunc(fields[8:], func(slots string) bool {
		var first, last int
		n, _ := fmt.Sscanf(slots, "%d-%d", &first, &last)
		return n == 1 && slot == first || n == 2 && first <= slot && slot <= last
	})
}

func (s *Server) slotOf(key string) int {
	s.tb.Helper()
	slot, _ := s.mustDo("CLUSTER", "KEYSLOT", key).Int()
	return slot
}
