package store

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

// Keys names everything that a queue may keep on Redis. The side keys are spelled on
// each use, since keeping them would be a third of an idle queue's memory.
type Keys struct{ compat.Keys }

// Record has the exact name, the format, and how long ready items have waited.
func (k *Keys) Record() string { return sideKey("queue", k.Ready) }

// KeyIndex has the offer keys.
func (k *Keys) KeyIndex() string { return sideKey("keys", k.Ready) }

// KeyShared has the offer keys with several holders.
func (k *Keys) KeyShared() string { return sideKey("keys-shared", k.Ready) }

// KeyUnread has the items that await a key function.
func (k *Keys) KeyUnread() string { return sideKey("keys-unread", k.Ready) }

// KeyDue is where version 1 of the key index had its due times.
func (k *Keys) KeyDue() string { return sideKey("keys-due", k.Ready) }

// KeyOld is where those due times wait to be migrated.
func (k *Keys) KeyOld() string { return sideKey("keys-old", k.Ready) }

// Sorting is the copy that a sort is making.
func (k *Keys) Sorting() string { return sideKey("sort-copy", k.Ready) }

// SortLate has the offers that the copy has passed.
func (k *Keys) SortLate() string { return sideKey("sort-late", k.Ready) }

// SortState says how far a sort has got.
func (k *Keys) SortState() string { return sideKey("sort-state", k.Ready) }

// RetryKeys has the offer keys of items that await a retry.
func (k *Keys) RetryKeys() string { return sideKey("retry-keys", k.Ready) }

// RetryIndex finds those items by their offer keys.
func (k *Keys) RetryIndex() string { return sideKey("retry-keys-index", k.Ready) }

// OrderSetting exists unless the order list is on.
func (k *Keys) OrderSetting() string { return sideKey("order-list", k.Ready) }

// Removals has the rests between walks of the order list.
func (k *Keys) Removals() string { return sideKey("removals", k.Ready) }

// Deferred has the edits that wait for a walk.
func (k *Keys) Deferred() string { return sideKey("deferred", k.Ready) }

// SetAside has the entries that cannot be transferred.
func (k *Keys) SetAside() string { return sideKey("set-aside", k.Ready) }

// Items has the payloads that workers hold.
func (k *Keys) Items() string { return sideKey("items", k.Ready) }

// Leases orders the items in flight.
func (k *Keys) Leases() string { return sideKey("leases", k.Ready) }

// Retries orders the items that await a retry.
func (k *Keys) Retries() string { return sideKey("retries", k.Ready) }

// Dead orders the dead letters.
func (k *Keys) Dead() string { return sideKey("dead", k.Ready) }

// Paused exists while workers must not claim.
func (k *Keys) Paused() string { return sideKey("paused", k.Ready) }

// Repeats has the repeats.
func (k *Keys) Repeats() string { return sideKey("repeats", k.Ready) }

// RepeatsDue has the time of each repeat's latest occurrence.
func (k *Keys) RepeatsDue() string { return sideKey("repeats-due", k.Ready) }

// Occurrences has each repeat's pending occurrences, wherever they were rescheduled to.
func (k *Keys) Occurrences() string { return sideKey("occurrences", k.Ready) }

// Busy has the last occurrences of repeats that skip while busy.
func (k *Keys) Busy() string { return sideKey("busy", k.Ready) }

// Imports says how far each file has been imported.
func (k *Keys) Imports() string { return sideKey("imports", k.Ready) }

// Transit has the batch that a move has taken out.
func (k *Keys) Transit() string { return sideKey("outbox", k.Ready) }

// Changes has recent reschedules and returns, for exports to follow.
func (k *Keys) Changes() string { return sideKey("changes", k.Ready) }

// Progress says how much of each outbox table, or migration across slots, has been applied.
func (k *Keys) Progress() string { return sideKey("relay", k.Ready) }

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
