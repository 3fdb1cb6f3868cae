package store

import (
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
)

const sidePrefix = "rdelay:"

// KeyPattern is a SCAN pattern that matches every key that [NamesOf] knows, and
// some that it does not.
const KeyPattern = "r*delay*"

// bare has the keys of a name with a brace, which are a prefix and the name itself.
var bare = keysOf(bareName)

const bareName = "{}"

// workSets are the sorted sets that exist while a queue has work to come.
func (k *Keys) workSets() []string {
	return []string{k.Timeout, k.Leases(), k.Retries(), k.RepeatsDue()}
}

// traces are the other keys, apart from the record, that only a queue has.
func (k *Keys) traces() []string {
	return []string{k.Order, k.SetAside(), k.Items(), k.Repeats(), k.Transit(), k.Paused(), k.OrderSetting(), k.Imports()}
}

// NamesOf returns the names of the queues that exist if this key does. There can be
// two; see [Twin].
func NamesOf(key string) []string {
	return namesAfter(key, slices.Concat(bare.workSets(), bare.traces(), []string{bare.Record()})...)
}

// NamesWithWork returns the names of the queues that have work to come if a sorted
// set has this key.
func NamesWithWork(key string) []string { return namesAfter(key, bare.workSets()...) }

// NamesOfChannel returns the names of the queues that announce on a channel.
func NamesOfChannel(channel string) []string { return namesAfter(channel, bare.Channel) }

func namesAfter(key string, bareKeys ...string) []string {
	for _, bareKey := range bareKeys {
		if suffix, ok := strings.CutPrefix(key, strings.TrimSuffix(bareKey, bareName)); ok {
			return namesOfTimeoutKey(strings.TrimSuffix(bare.Timeout, bareName) + suffix)
		}
	}
	return nil
}

// ChannelPrefix begins the name of every queue's channel.
func ChannelPrefix() string { return strings.TrimSuffix(bare.Channel, bareName) }

// Reserved reports whether a key is Redisson's or rdelay's own, and so no ready list.
func Reserved(key string) bool {
	return strings.HasPrefix(key, "redisson_") || strings.HasPrefix(key, sidePrefix)
}

// Twin returns the other name that has the same keys but for its ready list, as
// "{shop}" is to "shop", or "" if there is none.
func Twin(name string) string {
	names := namesOfTimeoutKey(compat.KeysOf(name).Timeout)
	if i := slices.IndexFunc(names, func(other string) bool { return other != name }); i >= 0 {
		return names[i]
	}
	return ""
}

// CheckName takes the name that Redis shows for the queue's keys, or "" if it shows
// none, and fails if that is the [Twin].
func (q *Queue) CheckName(shown string) error {
	name := q.Keys.Ready
	if shown == "" || shown == name {
		return nil
	}
	return fault.Invalid("Redis has this queue as %.100q, which shares its pending items with %.100q but has another ready list; "+
		"use that name or, if it is the wrong one, run: rdelay register '%.100s'", shown, name, strings.ReplaceAll(name, "'", `'\''`))
}

// fitsOneSlot reports whether Redis Cluster keeps all keys of the named queue
// in one slot. It does for a name with no braces, and for one with a hash tag.
func fitsOneSlot(name string) bool {
	_, afterBrace, opened := strings.Cut(name, "{")
	if !opened {
		return name != "" && !strings.Contains(name, "}")
	}
	return strings.Index(afterBrace, "}") > 0
}

// namesOfTimeoutKey returns the queue names whose timeout set is the given key, or nil if
// it is no such key. There can be two: "orders" and "{orders}" share their
// pending items, though not their ready lists.
func namesOfTimeoutKey(timeoutKey string) []string {
	suffix := strings.TrimPrefix(timeoutKey, strings.TrimSuffix(compat.KeysOf(bareName).Timeout, bareName))
	unwrapped := strings.TrimSuffix(strings.TrimPrefix(suffix, "{"), "}")
	candidates := []string{unwrapped, suffix}
	if unwrapped == suffix {
		candidates = candidates[1:]
	}
	var names []string
	for _, name := range candidates {
		if name != "" && compat.KeysOf(name).Timeout == timeoutKey {
			names = append(names, name)
		}
	}
	return names
}
