package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
)

const settleInterval = 250 * time.Millisecond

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

// The topics that a program may want to act on.
const (
	TopicOrderList = doctor.TopicOrderList // the queue needs [Queue.Repair]
	TopicWrites    = doctor.TopicWrites    // Redis refuses every write, so nothing is transferred
)

// Finding is something that an operator should know. Its texts are for people, and
// may change.
type Finding struct {
	Severity Severity
	Topic    Topic
	Queue    string // empty if it is about a server
	Server   string // on Cluster, the address of the master that it is about

	State State         // that the queue's troubled items are in, if one
	Age   time.Duration // for how long the trouble has lasted at least, if that is known

	Summary string // in a word or two, for a table
	Problem string
	Advice  string
	Command string // to paste into a shell or, where the advice says so, into redis-cli
	Guide   string // the URL of the manual's page with the steps, if the command is not the whole cure
}

func findingsOf(found ...doctor.Finding) (findings []Finding) {
	for _, f := range found {
		findings = append(findings, Finding{
			Severity: f.Severity, Topic: f.Topic, Queue: f.Queue, Server: f.Server, State: State(f.State), Age: f.Age,
			Summary: f.Summary, Problem: f.Problem, Advice: f.Advice, Command: f.Command, Guide: f.Guide,
		})
	}
	return findings
}

// Check examines the named queues and the masters that hold them or, given no names,
// every master. It changes nothing, and returns no findings if all is well.
//
// It finds what a [Watcher] does, and also tries the user's permissions and reads every
// pending and ready item. Where Redis does not show whether anybody takes a queue's items,
// it watches them until one is taken, for up to 5 seconds.
//
// What Redis will not tell, as where INFO and CONFIG are denied, is a finding and
// not an error. So is a Cluster's master that is down. A command that is denied or missing
// is one finding, with no Queue, however many queues it affects. On an error, Check also
// returns what it had found.
func Check(ctx context.Context, client *rdelay.Client, names ...string) ([]Finding, error) {
	for _, name := range names {
		if _, err := handle.Attach(client, name); err != nil {
			return nil, err
		}
	}
	watcher := NewWatcher(client)
	health, err := watcher.Read(ctx, names...)
	if err != nil {
		return nil, err
	}
	deeper, err := watcher.Examine(ctx, health)
	if err == nil && slices.ContainsFunc(health.Servers, takesWrites) { // or else no item can be taken
		err = watcher.settle(ctx, health.Queues)
	}
	for i, q := range health.Queues {
		if q.Err != nil && q.Findings[0].Topic != doctor.TopicUnreachable {
			health.Queues[i].Findings = nil // Examine says more, and says it once
		}
	}
	findings, place := append(health.Findings(), deeper...), map[string]int{}
	for i, name := range names {
		place[name] = i + 1
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return place[a.Queue] - place[b.Queue] })
	return findings, err
}

func takesWrites(server ServerHealth) bool {
	return !slices.ContainsFunc(server.Findings, func(f Finding) bool { return f.Topic == TopicWrites })
}

// Examine returns the findings that [Check] adds to a reading of the watcher, or to a part
// of one. It takes time in proportion to the items. On an error it also returns what it had found.
func (w *Watcher) Examine(ctx context.Context, health Health) ([]Finding, error) {
	session, err := handle.SessionOf(w.client)
	if err != nil {
		return nil, fmt.Errorf("rdelay: check: %w", err)
	}
	var masters []link.Node
	for _, server := range health.Servers {
		if server.Err == nil && server.node.UniversalClient != nil {
			masters = append(masters, server.node)
		}
	}
	var cores []*handle.Core
	for _, q := range health.Queues {
		if core, err := handle.Attach(w.client, q.Name); err == nil && !q.masterDown { // the reading has told of both
			cores = append(cores, core)
		}
	}
	found, err := doctor.Examine(ctx, session.Link.Client(), masters, cores)
	return findingsOf(found...), err
}

// settle reads again the queues of which it is not known yet whether their items are taken.
func (w *Watcher) settle(ctx context.Context, queues []QueueHealth) error {
	for {
		var names []string
		var unsure []*QueueHealth
		for i, q := range queues {
			if q.unsure {
				names, unsure = append(names, q.Name), append(unsure, &queues[i])
			}
		}
		if len(names) == 0 || !backoff.Sleep(ctx, settleInterval) {
			return ctx.Err()
		}
		health, err := w.Read(ctx, names...)
		if err != nil {
			return err
		}
		for i, q := range health.Queues {
			*unsure[i] = q
		}
	}
}
