package link

import (
	"maps"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	maxDials = 16
	// maxIdleConns leaves room for the many pops that Redis expires on one tick.
	maxIdleConns = 128
	// disabled turns off a go-redis setting for which 0 means the default.
	disabled = -1
)

// noMaintenance replaces the user's settings, which their client rewrites as it
// connects. Maintenance notices would also bring back timeouts on whole replies, and
// cost a megabyte for each Cluster node with a pool this large.
func noMaintenance() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

// singleOptions keeps how the user's client reaches Redis and logs in, and replaces
// how it pools, waits, retries and caches.
func singleOptions(o redis.Options, size int) *redis.Options {
	o.PoolSize, o.MaxConcurrentDials, o.PoolTimeout = size, maxDials, ReplyTimeout
	o.MinIdleConns, o.MaxIdleConns, o.MaxActiveConns = 0, maxIdleConns, 0
	o.PipelinePoolSize, o.PipelineMinIdleConns = disabled, 0
	o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = disabled, disabled, true // see socket
	o.MaxRetries, o.DialerRetries = disabled, 1
	o.PushNotificationProcessor, o.Limiter = nil, nil
	o.ClientSideCache, o.ClientSideCacheConfig = nil, nil
	o.MaintNotificationsConfig = noMaintenance()
	return &o
}

// clusterOptions is singleOptions for a Cluster, and reads only from masters.
func clusterOptions(o redis.ClusterOptions, size int) *redis.ClusterOptions {
	o.PoolSize, o.MaxConcurrentDials, o.PoolTimeout = size, maxDials, ReplyTimeout
	o.MinIdleConns, o.MaxIdleConns, o.MaxActiveConns = 0, maxIdleConns, 0
	o.PipelinePoolSize, o.PipelineMinIdleConns = disabled, 0
	o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = disabled, disabled, true
	o.MaxRetries, o.DialerRetries = disabled, 1
	o.MaxRedirects = max(o.MaxRedirects, 3)
	o.PushNotificationProcessor, o.ClientSideCacheConfig = nil, nil
	o.MaintNotificationsConfig = noMaintenance()
	o.ReadOnly, o.RouteByLatency, o.RouteRandomly = false, false, false
	return &o
}

// opener returns a copy of the user's client, with a pool of the given size.
type opener func(size int) redis.UniversalClient

func singleOpener(user redis.Options, hook redis.Hook) opener {
	return func(size int) redis.UniversalClient {
		client := redis.NewClient(singleOptions(user, size))
		client.AddHook(hook)
		return client
	}
}

func clusterOpener(user redis.ClusterOptions, hook redis.Hook) opener {
	// A later copy must find the cluster even if every seed has died by then.
	var mu sync.Mutex
	known := map[string]struct{}{}
	learn := func(addr string) {
		mu.Lock()
		defer mu.Unlock()
		known[addr] = struct{}{}
	}
	for _, addr := range user.Addrs {
		learn(addr)
	}
	slotMap := &slotMapHook{hasOthers: func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(known) > 1
	}}
	return func(size int) redis.UniversalClient {
		o := clusterOptions(user, size)
		mu.Lock()
		o.Addrs = slices.Collect(maps.Keys(known))
		mu.Unlock()
		client := redis.NewClusterClient(o)
		client.OnNewNode(func(node *redis.Client) {
			learn(node.Options().Addr)
			node.AddHook(hook)
			node.AddHook(slotMap)
		})
		return client
	}
}
