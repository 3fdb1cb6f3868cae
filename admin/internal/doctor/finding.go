package doctor

import (
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/shellword"
	"github.com/rdelay/rdelay/internal/store"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // items are being lost or held up, or may be at any time
	SeverityWarning Severity = "warning" // someone should look
	SeverityNote    Severity = "note"    // worth knowing, or could not be checked
)

// CompareSeverity puts the more severe first.
func CompareSeverity(a, b Severity) int {
	order := []Severity{SeverityError, SeverityWarning, SeverityNote}
	return slices.Index(order, a) - slices.Index(order, b)
}

// Topic says what a finding is about. docs/doctor.md lists them.
type Topic string

// The topics.
const (
	TopicUnreachable   Topic = "unreachable"     // a master or a queue gives no answer
	TopicWrites        Topic = "writes"          // Redis refuses every write
	TopicMemory        Topic = "memory"          // Redis is full, or nearly
	TopicEviction      Topic = "eviction"        // maxmemory-policy lets Redis drop keys
	TopicPersistence   Topic = "persistence"     // a restart loses items
	TopicClock         Topic = "clock"           // this host and Redis disagree on the time
	TopicPermissions   Topic = "permissions"     // the ACL denies something that queues use
	TopicCommands      Topic = "commands"        // the server lacks a command that queues use
	TopicKeyType       Topic = "key-type"        // a key holds the wrong kind of value
	TopicSubscriber    Topic = "subscriber"      // nobody listens for the queue's offers
	TopicOverdue       Topic = "overdue"         // due items are not being transferred
	TopicConsumer      Topic = "consumer"        // ready items are not being taken
	TopicWorker        Topic = "worker"          // leases and retries wait for a worker
	TopicOrderList     Topic = "order-list"      // the queue needs a repair
	TopicOrderListOff  Topic = "order-list-off"  // the queue keeps no order list
	TopicOrderListCost Topic = "order-list-cost" // the queue would do better without one
	TopicSetAside      Topic = "set-aside"       // entries await a decision
	TopicPaused        Topic = "paused"          // workers claim nothing
	TopicDead          Topic = "dead"            // dead letters await a decision
	TopicRepeat        Topic = "repeat"          // a repeat is behind, or partly lost
	TopicMove          Topic = "move"            // a move has not finished
	TopicCodec         Topic = "codec"           // the items are of several codecs
)

// topics has a heading for each topic's findings, and the usual Summary of one.
var topics = map[Topic]struct{ title, summary string }{
	TopicUnreachable:   {"No answer", "Unreadable"},
	TopicWrites:        {"Refused writes", "Refuses writes"},
	TopicMemory:        {"Memory", "Out of memory"},
	TopicEviction:      {"Eviction", "May evict queues"},
	TopicPersistence:   {"Persistence", "Not saved"},
	TopicClock:         {"Clocks", "Clocks differ"},
	TopicPermissions:   {"Permissions", "Denied"},
	TopicCommands:      {"Missing commands", "Lacks commands"},
	TopicKeyType:       {"Keys of the wrong type", "Unreadable"},
	TopicSubscriber:    {"Subscribers", "No subscriber"},
	TopicOverdue:       {"Overdue items", "Overdue"},
	TopicConsumer:      {"Ready items that nobody takes", "No consumer"},
	TopicWorker:        {"Items that wait for a worker", "No worker"},
	TopicOrderList:     {"Order lists that need repair", "Needs repair"},
	TopicOrderListOff:  {"Order lists that are not on", "Order list off"},
	TopicOrderListCost: {"Costly order lists", "Costly cancels"},
	TopicSetAside:      {"Set-aside entries", "Set aside"},
	TopicPaused:        {"Paused workers", "Paused"},
	TopicDead:          {"Dead letters", "Dead letters"},
	TopicRepeat:        {"Repeats", "Repeat behind"},
	TopicMove:          {"Unfinished moves", "In transit"},
	TopicCodec:         {"Mixed codecs", "Mixed codecs"},
}

const manual = "https://github.com/rdelay/rdelay/blob/main/docs/"

// guides has the manual's page for each topic whose cure takes more than a command.
var guides = map[Topic]string{
	TopicOverdue:    manual + "runbook.md#items-are-overdue",
	TopicSubscriber: manual + "runbook.md#items-are-overdue",
	TopicConsumer:   manual + "runbook.md#nobody-takes-the-ready-items",
	TopicWorker:     manual + "runbook.md#no-worker-is-running",
	TopicDead:       manual + "cli.md#dead-letters",
	TopicSetAside:   manual + "cli.md#dead-letters",
	TopicCodec:      manual + "codecs.md",
}

// Title returns a heading for the findings of a topic.
func Title(topic Topic) string { return topics[topic].title }

// Finding is admin.Finding.
type Finding struct {
	Severity      Severity
	Topic         Topic
	Queue, Server string
	State         store.State
	Age           time.Duration

	Summary, Problem, Advice, Command, Guide string
}

// report collects findings.
type report struct {
	queue, server string // what is being examined
	findings      []Finding
}

// add returns the finding, so that the caller can fill in more before it adds another.
func (r *report) add(severity Severity, topic Topic, problem string, cure cure) *Finding {
	r.findings = append(r.findings, Finding{
		Severity: severity, Topic: topic, Queue: r.queue, Server: r.server,
		Summary: topics[topic].summary, Problem: problem, Advice: cure.advice, Command: cure.command, Guide: guides[topic],
	})
	return &r.findings[len(r.findings)-1]
}

func (f *Finding) about(state store.State, age time.Duration) *Finding {
	f.State, f.Age = state, age
	return f
}

// cure is what to do. The advice names no queue, so that a page can give it once for many.
type cure struct{ advice, command string }

// rdelay returns a command line for the queue.
func (r *report) rdelay(subcommand, flags string) string {
	return shellword.Command(subcommand, r.queue, flags)
}

// transfer serves no port, which a sidecar on the same host may have.
func (r *report) transfer() string { return r.rdelay("transfer", "--listen ''") }
