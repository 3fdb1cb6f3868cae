package store

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

// Keys names everything that a queue may keep on Redis. The side keys are spelled on
// each use, since keeping them would be a third of an idle queue's memory.
type Keys struct{ compat.Keys }

func (k *Keys) Record() string       { return sideKey("queue", k.Ready) }       // the exact name, the format, and how long ready items have waited
func (k *Keys) KeyIndex() string     { return sideKey("keys", k.Ready) }        // offer keys
func (k *Keys) KeyShared() string    { return sideKey("keys-shared", k.Ready) } // those with several holders
func (k *Keys) KeyUnread() string    { return sideKey("keys-unread", k.Ready) } // the items that await a key function
func (k *Keys) KeyDue() string       { return sideKey("keys-due", k.Ready) }    // where version 1 of that index had its due times
func (k *Keys) KeyOld() string       { return sideKey("keys-old", k.Ready) }    // where they wait to be migrated
func (k *Keys) Sorting() string      { return sideKey("sort-copy", k.Ready) }   // a sort under way
func (k *Keys) SortLate() string     { return sideKey("sort-late", k.Ready) }
func (k *Keys) SortState() string    { return sideKey("sort-state", k.Ready) }
func (k *Keys) RetryKeys() string    { return sideKey("retry-keys", k.Ready) } // the keys of items that await a retry
func (k *Keys) RetryIndex() string   { return sideKey("retry-keys-index", k.Ready) }
func (k *Keys) OrderSetting() string { return sideKey("order-list", k.Ready) } // present unless the order list is on
func (k *Keys) Removals() string     { return sideKey("removals", k.Ready) }   // the rests between walks of the order list
func (k *Keys) Deferred() string     { return sideKey("deferred", k.Ready) }   // the edits that wait for one
func (k *Keys) SetAside() string     { return sideKey("set-aside", k.Ready) }  // entries that cannot be transferred
func (k *Keys) Items() string        { return sideKey("items", k.Ready) }      // what workers hold
func (k *Keys) Leases() string       { return sideKey("leases", k.Ready) }
func (k *Keys) Retries() string      { return sideKey("retries", k.Ready) }
func (k *Keys) Dead() string         { return sideKey("dead", k.Ready) }
func (k *Keys) Paused() string       { return sideKey("paused", k.Ready) } // exists while workers must not claim
func (k *Keys) Repeats() string      { return sideKey("repeats", k.Ready) }
func (k *Keys) RepeatsDue() string   { return sideKey("repeats-due", k.Ready) } // the time of each repeat's latest occurrence
func (k *Keys) Occurrences() string  { return sideKey("occurrences", k.Ready) } // those that are pending, wherever they were rescheduled to
func (k *Keys) Busy() string         { return sideKey("busy", k.Ready) }        // the last occurrences of repeats that skip while busy
func (k *Keys) Imports() string      { return sideKey("imports", k.Ready) }     // how far each file has been imported
func (k *Keys) Transit() string      { return sideKey("outbox", k.Ready) }      // the batch that a move has taken out
func (k *Keys) Changes() string      { return sideKey("changes", k.Ready) }     // recent reschedules and returns, for exports to follow
func (k *Keys) Progress() string     { return sideKey("relay", k.Ready) }       // how much of each outbox table, or migration across slots, has been applied

// keyKinds has every key, by the name that scripts use for it.
var keyKinds = map[string]struct {
	redisType string
	key       func(*Keys) string
}{
	"ready":        {"list", func(k *Keys) string { return k.Ready }},
	"timeout":      {"zset", func(k *Keys) string { return k.Timeout }},
	"order":        {"list", func(k *Keys) string { return k.Order }},
	"record":       {"hash", (*Keys).Record},
	"keyIndex":     {"hash", (*Keys).KeyIndex},
	"keyDue":       {"", (*Keys).KeyDue}, // its type is the version's
	"keyOld":       {"zset", (*Keys).KeyOld},
	"keyShared":    {"zset", (*Keys).KeyShared},
	"keyUnread":    {"zset", (*Keys).KeyUnread},
	"sorting":      {"list", (*Keys).Sorting},
	"sortLate":     {"zset", (*Keys).SortLate},
	"sortState":    {"hash", (*Keys).SortState},
	"deferred":     {"zset", (*Keys).Deferred},
	"retryKeys":    {"hash", (*Keys).RetryKeys},
	"retryIndex":   {"zset", (*Keys).RetryIndex},
	"orderSetting": {"string", (*Keys).OrderSetting},
	"removals":     {"hash", (*Keys).Removals},
	"setAside":     {"zset", (*Keys).SetAside},
	"items":        {"hash", (*Keys).Items},
	"leases":       {"zset", (*Keys).Leases},
	"retries":      {"zset", (*Keys).Retries},
	"dead":         {"zset", (*Keys).Dead},
	"paused":       {"string", (*Keys).Paused},
	"repeats":      {"hash", (*Keys).Repeats},
	"repeatsDue":   {"zset", (*Keys).RepeatsDue},
	"occurrences":  {"hash", (*Keys).Occurrences},
	"busy":         {"hash", (*Keys).Busy},
	"imports":      {"hash", (*Keys).Imports},
	"transit":      {"list", (*Keys).Transit},
	"changes":      {"list", (*Keys).Changes},
	"progress":     {"hash", (*Keys).Progress},
}

func keysOf(name string) Keys { return Keys{compat.KeysOf(name)} }

func sideKey(purpose, name string) string {
	return compat.PrefixName("rdelay:"+purpose, name)
}

// typeOf returns what TYPE should say of a key, or "" if it is none of the queue's.
func (k *Keys) typeOf(key string) string {
	for _, kind := range keyKinds {
		if kind.key(k) == key {
			return kind.redisType
		}
	}
	return ""
}

// extraKeys gives a script keys that are not the queue's own, by name.
type extraKeys map[string]string

// bind returns the keys that a script names, in its order.
func (k *Keys) bind(script *link.Script, extra extraKeys) []string {
	names := script.KeyNames()
	keys := make([]string, len(names))
	for i, name := range names {
		if key, ok := extra[name]; ok {
			keys[i] = key
		} else {
			keys[i] = keyKinds[name].key(k)
		}
	}
	return keys
}
