package link

import (
	"strings"

	"github.com/redis/go-redis/v9"
)

var readScript = NewScript("read", Repeatable)

// mayReadReplicas is also true of a client that does not show its options.
func mayReadReplicas(rdb redis.UniversalClient) bool {
	switch rdb := rdb.(type) {
	case *redis.Client:
		return false
	case *redis.ClusterClient:
		return rdb.Options().ReadOnly // RouteByLatency and RouteRandomly set it too
	}
	return true
}

// onMaster turns a read into a script, which go-redis never sends to a replica. A
// replica may lag, and a caller must see its own writes.
func (c Call) onMaster() Call {
	if c.script != nil || len(c.keys) == 0 {
		return c
	}
	if name, _ := c.args[0].(string); strings.Contains(readScript.assemble().source, "name == '"+name+"'") {
		return readScript.Call(c.keys, append([]any{name}, c.args[2:]...)...)
	}
	return c
}
