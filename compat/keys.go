package compat

import "strings"

const (
	timeoutPrefix = "redisson_delay_queue_timeout"
	orderPrefix   = "redisson_delay_queue"
	channelPrefix = "redisson_delay_queue_channel"
)

// Keys holds the names that Redisson derives from a queue's name.
type Keys struct {
	Ready   string // list of payloads that are due
	Timeout string // sorted set of entries, scored by due time in Unix milliseconds
	Order   string // list of the same entries, in offer order
	Channel string // pub/sub channel that announces a new earliest due time
}

// KeysOf returns the keys of the named queue.
func KeysOf(name string) Keys {
	return Keys{
		Ready:   name,
		Timeout: PrefixName(timeoutPrefix, name),
		Order:   PrefixName(orderPrefix, name),
		Channel: PrefixName(channelPrefix, name),
	}
}

// PrefixName derives a key from a queue's name by Redisson's rule: the name
// goes in braces, which makes it a Cluster hash tag, unless it has an opening
// brace already.
func PrefixName(prefix, name string) string {
	if strings.Contains(name, "{") {
		return prefix + ":" + name
	}
	return prefix + ":{" + name + "}"
}
