//go:build unix

package redisserver

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// MasterName is the name by which the sentinels know their master.
const MasterName = "master"

// Sentinel is a master, its replica, and three sentinels that replace a master
// after three seconds' silence.
type Sentinel struct {
	tb        TB
	nodes     [2]*Server
	sentinels []*Server
}

// StartSentinel returns once the group can fail over. Lines given [WithConfig]
// apply to the master and the replica.
func StartSentinel(tb TB, options ...Option) *Sentinel {
	tb.Helper()
	master := Start(tb, options...)
	g := &Sentinel{tb: tb, nodes: [2]*Server{master, master.StartReplica()}}

	set := master.settings
	set.sentinel, set.config = true, nil
	set.role = []string{
		fmt.Sprintf("sentinel monitor %s %s %d 2", MasterName, host, master.port),
		// A sentinel can wait a second before it dials a new master, and counts that as
		// silence. With a limit near that, it replaces the healthy master too.
		fmt.Sprintf("sentinel down-after-milliseconds %s 3000", MasterName),
		// Seeing the promotion also takes a second. A split vote is held again after
		// twice this time.
		fmt.Sprintf("sentinel failover-timeout %s 3000", MasterName),
	}
	for range 3 {
		g.sentinels = append(g.sentinels, start(tb, set))
	}
	await(tb, "the sentinels to find each other", func() error {
		var err error
		for _, sentinel := range g.sentinels {
			err = errors.Join(err, sentinel.says("slaves=1,sentinels=3", "INFO", "sentinel"))
		}
		return err
	})
	return g
}

// Addrs returns the addresses of the sentinels.
func (g *Sentinel) Addrs() []string { return addrs(g.sentinels) }

// Sentinels returns the three sentinels.
func (g *Sentinel) Sentinels() []*Server { return slices.Clone(g.sentinels) }

// Options returns new options for a client that follows the master.
func (g *Sentinel) Options() *redis.FailoverOptions {
	return &redis.FailoverOptions{
		MasterName:    MasterName,
		SentinelAddrs: g.Addrs(),
		TLSConfig:     g.nodes[0].tlsConfig(),
	}
}

// Client returns a new client that follows the master and is closed on cleanup.
func (g *Sentinel) Client() *redis.Client {
	return closeOnCleanup(g.tb, redis.NewFailoverClient(g.Options()))
}

// Master returns the master that all sentinels agree on. If that one is killed
// or frozen, it waits for its successor.
func (g *Sentinel) Master() *Server {
	g.tb.Helper()
	var master *Server
	await(g.tb, "a master", func() error {
		err := errors.New("no node answers")
		for _, master = range answering(g.nodes[:]) {
			if err = g.agreeOn(master); err == nil {
				break
			}
		}
		return err
	})
	return master
}

// Replica returns the node that is not [Sentinel.Master], whatever its state.
func (g *Sentinel) Replica() *Server {
	g.tb.Helper()
	return g.nodes[1-slices.Index(g.nodes[:], g.Master())]
}

// Failover has a sentinel promote the replica, and returns that new master once
// all sentinels name it. The old master takes writes for some seconds longer.
func (g *Sentinel) Failover() *Server {
	g.tb.Helper()
	replica := g.Replica()
	await(g.tb, "a sentinel to start the failover", func() error {
		return g.sentinels[0].do("SENTINEL", "FAILOVER", MasterName).Err()
	})
	await(g.tb, "the failover", func() error { return g.agreeOn(replica) })
	return replica
}

// Rejoin makes a former master the replica, without the ten seconds or so that
// the sentinels would wait, and returns once the group can fail over again.
func (g *Sentinel) Rejoin() {
	g.tb.Helper()
	master, replica := g.Master(), g.Replica()
	replica.mustDo("REPLICAOF", host, master.port)
	await(g.tb, "the former master to rejoin", func() error {
		err := replica.follows(master)
		for _, sentinel := range g.sentinels {
			err = errors.Join(err, sentinel.says("master-link-status ok", "SENTINEL", "REPLICAS", MasterName))
		}
		return err
	})
}

func (g *Sentinel) agreeOn(master *Server) error {
	err := master.says("role:master", "INFO", "replication")
	for _, sentinel := range g.sentinels {
		err = errors.Join(err, sentinel.says(strconv.Itoa(master.port), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", MasterName))
	}
	return err
}
