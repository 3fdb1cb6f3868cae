// Package doctor has the rules of health, and repairs order lists.
//
// The rules in rules.go and server.go need one cheap reading, so that pages can ask every
// few seconds. Those of [Examine] try commands and read every item. Each of them is a method
// of checkup in a check_ file, and is listed in serverChecks or queueChecks.
package doctor

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

var serverChecks = []func(*checkup, context.Context, link.Node) error{
	(*checkup).persistence, (*checkup).clock,
}

// queueChecks run on each queue that the user may read, and whose keys have the right types.
var queueChecks = []func(*checkup, context.Context, *store.Queue) error{
	(*checkup).contents, (*checkup).walks, (*checkup).codecs,
}

// Examine checks masters and queues in depth. On an error it also returns what it had found.
func Examine(ctx context.Context, rdb redis.UniversalClient, masters []link.Node, queues []*handle.Core) ([]Finding, error) {
	c := &checkup{rdb: rdb, said: map[string]bool{}}
	for _, master := range masters {
		c.server = master.Addr
		for _, check := range serverChecks {
			if err := check(c, ctx, master); err != nil {
				return c.findings, fmt.Errorf("rdelay: check: %w", err)
			}
		}
	}
	for _, q := range queues {
		c.queue, c.server = q.Name, ""
		if err := c.examine(ctx, q.Store); err != nil {
			return c.findings, q.Fail("check", err)
		}
	}
	return c.findings, nil
}

// checkup is a run of Examine.
type checkup struct {
	report

	rdb      redis.UniversalClient
	said     map[string]bool // the problems that addOnce has had
	readOnly bool            // the Redis user may not write

	nodes      []link.Node // to ask for subscribers
	unanswered error       // of one that was dropped from them
}

// addOnce is for what shows on each queue, but is about the server or the user.
func (c *checkup) addOnce(severity Severity, topic Topic, problem string, cure cure) {
	if !c.said[problem] {
		c.said[problem] = true
		c.add(severity, topic, problem, cure).Queue = ""
	}
}

// unchecked turns Redis's refusal to answer into a note, and passes other errors on.
func (c *checkup) unchecked(topic Topic, err error, cure cure) error {
	if !refused(err) {
		return err
	}
	c.add(SeverityNote, topic, fmt.Sprintf("%s was not checked: %v", topic, err), cure)
	return nil
}
