package admin

import (
	"context"
	"fmt"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/handle"
)

// Severity says how much a finding matters.
type Severity = doctor.Severity

// The severities.
const (
	SeverityError   = doctor.SeverityError   // items are being lost or held up, or may be at any time
	SeverityWarning = doctor.SeverityWarning // someone should look
	SeverityNote    = doctor.SeverityNote    // worth knowing, or could not be checked
)

// Topic says what a finding is about. It is a string, such as "eviction" or "overdue".
// docs/doctor.md lists the topics, and later releases may add some.
type Topic = doctor.Topic

// TopicOrderList means that the queue needs [Queue.Repair].
const TopicOrderList = doctor.TopicOrderList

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
	queues := make([]*handle.Core, len(names))
	for i, name := range names {
		if queues[i], err = handle.Attach(client, name); err != nil {
			return nil, err
		}
	}
	found, err := doctor.Check(ctx, session.Link.Client(), queues)
	var findings []Finding
	for _, finding := range found {
		findings = append(findings, Finding(finding))
	}
	return findings, err
}
