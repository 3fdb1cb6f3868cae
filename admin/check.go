package admin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/handle"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // items are being lost or held up, or may be at any time
	SeverityWarning Severity = "warning" // someone should look
	SeverityNote    Severity = "note"    // worth knowing, or could not be checked
)

// Topic says what a finding is about. Later releases may add topics.
type Topic string

// The topics.
const (
	TopicEviction     Topic = "eviction"       // maxmemory-policy lets Redis drop keys
	TopicPersistence  Topic = "persistence"    // a restart loses items
	TopicClock        Topic = "clock"          // this host and Redis disagree on the time
	TopicPermissions  Topic = "permissions"    // the ACL denies something that queues use
	TopicCommands     Topic = "commands"       // the server lacks a command that queues use
	TopicKeyType      Topic = "key-type"       // a key holds the wrong kind of value
	TopicSubscriber   Topic = "subscriber"     // nobody listens for the queue's offers
	TopicOverdue      Topic = "overdue"        // due items are not being transferred
	TopicOrderList    Topic = "order-list"     // the queue needs [Queue.Repair]
	TopicOrderListOff Topic = "order-list-off" // see [Queue.SetOrderList]
	TopicSetAside     Topic = "set-aside"      // entries await a decision
	TopicPaused       Topic = "paused"         // workers claim nothing until [Queue.Resume]
	TopicDead         Topic = "dead"           // dead letters await a decision
	TopicRepeat       Topic = "repeat"         // a repeat is behind, or partly lost
	TopicMove         Topic = "move"           // [Queue.MoveTo] has not finished
	TopicCodec        Topic = "codec"          // the items are of several codecs
)

// Finding is something that an operator should know. Its texts are for people, and
// may change.
type Finding struct {
	Severity Severity
	Topic    Topic
	Queue    string // empty if it is about a server
	Server   string // on Cluster, the address of the master that it is about
	Problem  string
	Advice   string
}

// Check examines the named queues and the masters that hold them or, given no names,
// every master. It changes nothing, and returns no findings if all is well.
//
// What Redis will not tell, as where INFO and CONFIG are denied, is a finding and
// not an error. A command that is denied or missing is one finding, with no Queue,
// however many queues it affects. On an error, Check also returns what it had found.
func Check(ctx context.Context, client *rdelay.Client, names ...string) ([]Finding, error) {
	session, err := handle.SessionOf(client)
	if err != nil {
		return nil, fmt.Errorf("rdelay: check: %w", err)
	}
	queues := make([]*Queue, len(names))
	for i, name := range names {
		if queues[i], err = Open(client, name); err != nil {
			return nil, err
		}
	}
	c := &checkup{rdb: session.Link.Client(), said: map[string]bool{}}
	if err := c.servers(ctx, queues); err != nil {
		return c.findings, fmt.Errorf("rdelay: check: %w", err)
	}
	for _, q := range queues {
		c.subject = Finding{Queue: q.Name()}
		if err := c.queue(ctx, q.store); err != nil {
			return c.findings, q.core.Fail("check", err)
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

func (c *checkup) servers(ctx context.Context, queues []*Queue) error {
	masters, err := mastersOf(ctx, c.rdb, queues)
	if err != nil {
		return err
	}
	for _, master := range masters {
		c.subject = Finding{Server: master.addr}
		for _, check := range []func(context.Context, node) error{c.eviction, c.persistence, c.clock} {
			if err := check(ctx, master); err != nil {
				return err
			}
		}
	}
	return nil
}

func mastersOf(ctx context.Context, rdb redis.UniversalClient, queues []*Queue) ([]node, error) {
	cluster, ok := rdb.(*redis.ClusterClient)
	if !ok || len(queues) == 0 {
		return nodesOf(ctx, rdb, (*redis.ClusterClient).ForEachMaster)
	}
	byAddr := map[string]*redis.Client{}
	for _, q := range queues {
		master, err := cluster.MasterForKey(ctx, q.store.Keys.Timeout)
		if err != nil {
			return nil, err
		}
		byAddr[master.Options().Addr] = master
	}
	var masters []node
	for _, addr := range slices.Sorted(maps.Keys(byAddr)) {
		masters = append(masters, node{byAddr[addr], addr})
	}
	return masters, nil
}
