package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
)

// bare has the keys of a name with a brace, which are a prefix and the name itself.
var bare = keysOf(bareName)

const bareName = "{}"

// workSets are the sorted sets that exist while a queue has work to come.
func (k *Keys) workSets() []string { return []string{k.Timeout, k.Leases, k.Retries, k.RepeatsDue} }

// NamesWithWork returns the names of the queues that have work to come if a sorted
// set has this key. There can be two; see [Twin].
func NamesWithWork(key string) []string { return namesAfter(key, bare.workSets()...) }

// NamesOfChannel returns the names of the queues that announce on a channel.
func NamesOfChannel(channel string) []string { return namesAfter(channel, bare.Channel) }

func namesAfter(key string, bareKeys ...string) []string {
	for _, bareKey := range bareKeys {
		if suffix, ok := strings.CutPrefix(key, strings.TrimSuffix(bareKey, bareName)); ok {
			return compat.NamesOf(strings.TrimSuffix(bare.Timeout, bareName) + suffix)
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
	names := compat.NamesOf(compat.KeysOf(name).Timeout)
	if i := slices.IndexFunc(names, func(other string) bool { return other != name }); i >= 0 {
		return names[i]
	}
	return ""
}

// Presence is what Redis has of a queue.
type Presence struct {
	HasWork   bool // an item that is not dead or set aside, or a repeat
	TwinReady bool // its Twin has a ready list
	Err       error
}

// PresenceOf looks at some queues of one link in one round trip.
func PresenceOf(ctx context.Context, queues []*Queue) []Presence {
	var calls []link.Call
	for _, q := range queues {
		calls = append(calls,
			link.Command(link.Repeatable, "type", cmp.Or(Twin(q.Keys.Ready), q.Keys.Ready)),
			link.Command(link.Repeatable, "llen", q.Keys.Ready))
		for _, set := range q.Keys.workSets() {
			calls = append(calls, link.Command(link.Repeatable, "zcard", set))
		}
	}
	results := queues[0].link.Blocking.AttemptPipeline(ctx, calls)

	presences, each := make([]Presence, len(queues)), len(calls)/len(queues)
	for i, q := range queues {
		own, p := results[i*each:][:each], &presences[i]
		// An ACL may well deny the twin, and then there is nothing to see.
		p.TwinReady = Twin(q.Keys.Ready) != "" && own[0].Reply.Text() == "list"
		for _, count := range own[1:] {
			p.HasWork, p.Err = p.HasWork || count.Reply.Bool(), cmp.Or(p.Err, count.Err)
		}
	}
	return presences
}
