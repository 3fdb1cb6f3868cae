package compat

import "strings"

const (
	timeoutPrefix = "redisson_delay_queue_timeout"
	orderPrefix   = "redisson_delay_queue"
	channelPrefix = "redisson_delay_queue_channel"
)

// TimeoutKeyPattern is a SCAN pattern that matches the timeout set of every
// delayed queue.
const TimeoutKeyPattern = timeoutPrefix + ":*"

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

// FitsOneSlot reports whether Redis Cluster keeps all keys of the named queue
// in one slot. It does for a name with no braces, and for one with a hash tag.
func FitsOneSlot(name string) bool {
	_, afterBrace, opened := strings.Cut(name, "{")
	if !opened {
		return name != "" && !strings.Contains(name, "}")
	}
	return strings.Index(afterBrace, "}") > 0
}

// NamesOf returns the queue names whose timeout set is the given key, or nil if
// it is no such key. There can be two: "orders" and "{orders}" share their
// pending items, though not their ready lists.
func NamesOf(timeoutKey string) []string {
	suffix := strings.TrimPrefix(timeoutKey, timeoutPrefix+":")
	unwrapped := strings.TrimSuffix(strings.TrimPrefix(suffix, "{"), "}")
	candidates := []string{unwrapped, suffix}
	if unwrapped == suffix {
		candidates = candidates[1:]
	}
	var names []string
	for _, name := range candidates {
		if name != "" && KeysOf(name).Timeout == timeoutKey {
			names = append(names, name)
		}
	}
	return names
}
