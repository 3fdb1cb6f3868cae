// Package doctor checks queues and their servers, and repairs order lists. A check is a
// method of checkup in a check_ file, and is listed in serverChecks or queueChecks.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

var serverChecks = []func(*checkup, context.Context, link.Node) error{
	(*checkup).eviction, (*checkup).persistence, (*checkup).clock,
}

// queueChecks run on each queue that the user may read, and whose keys have the right types.
var queueChecks = []func(*checkup, context.Context, *store.Queue) error{
	(*checkup).contents,
	(*checkup).walks, (*checkup).repeats, (*checkup).unfinishedMove, (*checkup).codecs,
}

// Check examines queues and their masters or, given none, every master. On an error it
// also returns what it had found.
func Check(ctx context.Context, rdb redis.UniversalClient, queues []*handle.Core) ([]Finding, error) {
	c := &checkup{rdb: rdb, said: map[string]bool{}}
	if err := c.servers(ctx, queues); err != nil {
		return c.findings, fmt.Errorf("rdelay: check: %w", err)
	}
	for _, q := range queues {
		c.subject = Finding{Queue: q.Name}
		if err := c.queue(ctx, q.Store); err != nil {
			return c.findings, q.Fail("check", err)
		}
	}
	return c.findings, nil
}

// checkup collects findings.
type checkup struct {
	rdb      redis.UniversalClient
	subject  Finding // what is being examined
	findings []Finding

	said     map[string]bool // the problems that addOnce has had
	readOnly bool            // the Redis user may not write
}

func (c *checkup) add(severity Severity, topic Topic, problem, advice string) {
	finding := c.subject
	finding.Severity, finding.Topic, finding.Problem, finding.Advice = severity, topic, problem, advice
	c.findings = append(c.findings, finding)
}

// addOnce is for what shows on each queue, but is about the server or the user.
func (c *checkup) addOnce(severity Severity, topic Topic, problem, advice string) {
	if !c.said[problem] {
		c.said[problem] = true
		c.findings = append(c.findings, Finding{Severity: severity, Topic: topic, Problem: problem, Advice: advice})
	}
}

// unchecked turns Redis's refusal to answer into a note, and passes other errors on.
func (c *checkup) unchecked(topic Topic, err error, advice string) error {
	if !refused(err) {
		return err
	}
	c.add(SeverityNote, topic, fmt.Sprintf("%s was not checked: %v", topic, err), advice)
	return nil
}

func (c *checkup) servers(ctx context.Context, queues []*handle.Core) error {
	masters, err := mastersOf(ctx, c.rdb, queues)
	if err != nil {
		return err
	}
	for _, master := range masters {
		c.subject = Finding{Server: master.Addr}
		for _, check := range serverChecks {
			if err := check(c, ctx, master); err != nil {
				return err
			}
		}
	}
	return nil
}

func mastersOf(ctx context.Context, rdb redis.UniversalClient, queues []*handle.Core) ([]link.Node, error) {
	cluster, ok := rdb.(*redis.ClusterClient)
	if !ok || len(queues) == 0 {
		return link.NodesOf(ctx, rdb, (*redis.ClusterClient).ForEachMaster)
	}
	byAddr := map[string]*redis.Client{}
	for _, q := range queues {
		master, err := cluster.MasterForKey(ctx, q.Store.Keys.Timeout)
		if err != nil {
			return nil, err
		}
		byAddr[master.Options().Addr] = master
	}
	var masters []link.Node
	for _, addr := range slices.Sorted(maps.Keys(byAddr)) {
		masters = append(masters, link.Node{UniversalClient: byAddr[addr], Addr: addr})
	}
	return masters, nil
}
