package doctor

import "cmp"

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // items are being lost or held up, or may be at any time
	SeverityWarning Severity = "warning" // someone should look
	SeverityNote    Severity = "note"    // worth knowing, or could not be checked
)

// Topic says what a finding is about. docs/doctor.md lists them.
type Topic string

// The topics.
const (
	TopicEviction      Topic = "eviction"        // maxmemory-policy lets Redis drop keys
	TopicPersistence   Topic = "persistence"     // a restart loses items
	TopicClock         Topic = "clock"           // this host and Redis disagree on the time
	TopicPermissions   Topic = "permissions"     // the ACL denies something that queues use
	TopicCommands      Topic = "commands"        // the server lacks a command that queues use
	TopicKeyType       Topic = "key-type"        // a key holds the wrong kind of value
	TopicSubscriber    Topic = "subscriber"      // nobody listens for the queue's offers
	TopicOverdue       Topic = "overdue"         // due items are not being transferred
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

var topicTitles = map[Topic]string{
	TopicEviction: "Eviction", TopicPersistence: "Persistence", TopicClock: "Clocks",
	TopicPermissions: "Permissions", TopicCommands: "Missing commands", TopicKeyType: "Keys of the wrong type",
	TopicSubscriber: "Subscribers", TopicOverdue: "Overdue items", TopicOrderList: "Order lists that need repair",
	TopicOrderListOff: "Order lists that are not on", TopicSetAside: "Set-aside entries", TopicPaused: "Paused workers",
	TopicDead: "Dead letters", TopicCodec: "Mixed codecs", TopicRepeat: "Repeats", TopicMove: "Unfinished moves",
	TopicOrderListCost: "Costly order lists",
}

// Title returns a heading for the findings of a topic.
func Title(topic Topic) string { return cmp.Or(topicTitles[topic], string(topic)) }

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
