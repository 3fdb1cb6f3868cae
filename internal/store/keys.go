package store

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

// Keys names everything that a queue may keep on Redis.
type Keys struct {
	compat.Keys

	Record                         string // the exact name, the format, and how long ready items have waited
	KeyIndex, KeyShared, KeyUnread string // offer keys; those with several holders; the items that await a key function
	KeyDue, KeyOld                 string // where version 1 of that index had its due times, and where they wait to be migrated
	Sorting, SortLate, SortState   string // a sort under way
	RetryKeys, RetryIndex          string // the keys of items that await a retry
	OrderSetting                   string // present unless the order list is on
	Removals, Deferred             string // the rests between walks of the order list, and the edits that wait for one
	SetAside                       string // entries that cannot be transferred
	Items, Leases, Retries, Dead   string // what workers hold
	Paused                         string // exists while workers must not claim
	Repeats, RepeatsDue            string // repeats, and the time of each one's latest occurrence
	Occurrences                    string // the pending occurrences of each repeat, wherever they were rescheduled to
	Busy                           string // the last occurrences of repeats that skip while busy
	Imports                        string // how far each file has been imported
	Transit                        string // the batch that a move has taken out
	Changes                        string // recent reschedules and returns, for exports to follow
	Progress                       string // how much of each outbox table, or migration across slots, has been applied
}

// keyKind describes one field of Keys.
type keyKind struct {
	purpose   string // of a side key; Redisson's keys have none
	redisType string
	field     func(*Keys) *string
}

// keyKinds has every key, by the name that scripts use for it.
var keyKinds = map[string]keyKind{
	"ready":        {"", "list", func(k *Keys) *string { return &k.Ready }},
	"timeout":      {"", "zset", func(k *Keys) *string { return &k.Timeout }},
	"order":        {"", "list", func(k *Keys) *string { return &k.Order }},
	"record":       {"queue", "hash", func(k *Keys) *string { return &k.Record }},
	"keyIndex":     {"keys", "hash", func(k *Keys) *string { return &k.KeyIndex }},
	"keyDue":       {"keys-due", "", func(k *Keys) *string { return &k.KeyDue }}, // its type is the version's
	"keyOld":       {"keys-old", "zset", func(k *Keys) *string { return &k.KeyOld }},
	"keyShared":    {"keys-shared", "zset", func(k *Keys) *string { return &k.KeyShared }},
	"keyUnread":    {"keys-unread", "zset", func(k *Keys) *string { return &k.KeyUnread }},
	"sorting":      {"sort-copy", "list", func(k *Keys) *string { return &k.Sorting }},
	"sortLate":     {"sort-late", "zset", func(k *Keys) *string { return &k.SortLate }},
	"sortState":    {"sort-state", "hash", func(k *Keys) *string { return &k.SortState }},
	"deferred":     {"deferred", "zset", func(k *Keys) *string { return &k.Deferred }},
	"retryKeys":    {"retry-keys", "hash", func(k *Keys) *string { return &k.RetryKeys }},
	"retryIndex":   {"retry-keys-index", "zset", func(k *Keys) *string { return &k.RetryIndex }},
	"orderSetting": {"order-list", "string", func(k *Keys) *string { return &k.OrderSetting }},
	"removals":     {"removals", "hash", func(k *Keys) *string { return &k.Removals }},
	"setAside":     {"set-aside", "zset", func(k *Keys) *string { return &k.SetAside }},
	"items":        {"items", "hash", func(k *Keys) *string { return &k.Items }},
	"leases":       {"leases", "zset", func(k *Keys) *string { return &k.Leases }},
	"retries":      {"retries", "zset", func(k *Keys) *string { return &k.Retries }},
	"dead":         {"dead", "zset", func(k *Keys) *string { return &k.Dead }},
	"paused":       {"paused", "string", func(k *Keys) *string { return &k.Paused }},
	"repeats":      {"repeats", "hash", func(k *Keys) *string { return &k.Repeats }},
	"repeatsDue":   {"repeats-due", "zset", func(k *Keys) *string { return &k.RepeatsDue }},
	"occurrences":  {"occurrences", "hash", func(k *Keys) *string { return &k.Occurrences }},
	"busy":         {"busy", "hash", func(k *Keys) *string { return &k.Busy }},
	"imports":      {"imports", "hash", func(k *Keys) *string { return &k.Imports }},
	"transit":      {"outbox", "list", func(k *Keys) *string { return &k.Transit }}, // stored under that name
	"changes":      {"changes", "list", func(k *Keys) *string { return &k.Changes }},
	"progress":     {"relay", "hash", func(k *Keys) *string { return &k.Progress }},
}

func keysOf(name string) Keys {
	keys := Keys{Keys: compat.KeysOf(name)}
	for _, kind := range keyKinds {
		if kind.purpose != "" {
			*kind.field(&keys) = sideKey(kind.purpose, name)
		}
	}
	return keys
}

func sideKey(purpose, name string) string {
	return compat.PrefixName("rdelay:"+purpose, name)
}

// typeOf returns what TYPE should say of a key, or "" if it is none of the queue's.
func (k *Keys) typeOf(key string) string {
	for _, kind := range keyKinds {
		if *kind.field(k) == key {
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
			keys[i] = *keyKinds[name].field(k)
		}
	}
	return keys
}
