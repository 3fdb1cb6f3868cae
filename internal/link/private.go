package link

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

type purpose int

const (
	background purpose = iota
	transfer
	blocking
)

// Connections to each server.
var poolSize = [...]int{background: 8, transfer: 8, blocking: 4096}

const (
	maxDials = 16
	// maxIdleConns leaves room for the many pops that Redis expires on one tick.
	maxIdleConns = 128
	// sentinelConnLifetime makes private connections ask Sentinel again. go-redis
	// tells only its own pool of a failover, and the old master takes writes for
	// some ten seconds more.
	sentinelConnLifetime = 2 * time.Second
)

// privateClients holds copies of the user's client. One timeout retires them
// all: their other connections have probably gone silent too, and each would
// cost a timeout to find out.
type privateClients struct {
	open func(purpose) redis.UniversalClient

	mu      sync.Mutex
	current *generation
	live    map[*generation]struct{}
	closed  bool
}

type generation struct {
	clients [len(poolSize)]redis.UniversalClient // by purpose
	users   int
}

func (g *generation) close() {
	for _, client := range g.clients {
		_ = client.Close() // nothing is buffered
	}
}

// copyClient returns nil for a kind of client that does not show its options.
func copyClient(rdb redis.UniversalClient) *privateClients {
	p := &privateClients{live: map[*generation]struct{}{}}
	switch rdb := rdb.(type) {
	case *redis.Client:
		p.open = singleOpener(*rdb.Options())
	case *redis.ClusterClient:
		p.open = clusterOpener(*rdb.Options())
	default:
		return nil
	}
	return p
}

func (p *privateClients) pool(use purpose) *Pool {
	return &Pool{private: true, acquire: func() (redis.UniversalClient, func(error)) {
		g := p.acquire()
		return g.clients[use], func(err error) { p.release(g, err) }
	}}
}

func (p *privateClients) acquire() *generation {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		p.current = &generation{clients: [...]redis.UniversalClient{p.open(background), p.open(transfer), p.open(blocking)}}
		p.live[p.current] = struct{}{}
		if p.closed {
			p.current.close()
		}
	}
	p.current.users++
	return p.current
}

// release closes a retired generation only after its last user, because closing
// under a pop would lose the item.
func (p *privateClients) release(g *generation, err error) {
	p.mu.Lock()
	g.users--
	if p.current == g && isTimeout(err) {
		p.current = nil
	}
	unused := p.current != g && g.users == 0
	if unused {
		delete(p.live, g)
	}
	p.mu.Unlock()
	if unused {
		g.close()
	}
}

func (p *privateClients) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for g := range p.live {
		g.close()
	}
}

// noMaintenance replaces the user's settings, which their client rewrites as it
// connects. Maintenance notices would also stretch ReplyTimeout, and cost a
// megabyte for each Cluster node with a pool this large.
func noMaintenance() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

func singleOpener(user redis.Options) func(purpose) redis.UniversalClient {
	return func(use purpose) redis.UniversalClient {
		o := user
		o.PoolSize, o.MaxConcurrentDials, o.PoolTimeout = poolSize[use], maxDials, ReplyTimeout
		o.MinIdleConns, o.MaxIdleConns, o.MaxActiveConns = 0, maxIdleConns, 0
		o.PipelinePoolSize, o.PipelineMinIdleConns = -1, 0
		o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = ReplyTimeout, ReplyTimeout, true
		o.MaxRetries, o.DialerRetries = -1, 1
		o.PushNotificationProcessor, o.Limiter = nil, nil
		o.ClientSideCache, o.ClientSideCacheConfig = nil, nil
		o.MaintNotificationsConfig = noMaintenance()
		if o.Addr == "FailoverClient" {
			o.ConnMaxLifetime, o.ConnMaxLifetimeJitter = sentinelConnLifetime, 0
		}
		return redis.NewClient(&o)
	}
}

func clusterOpener(user redis.ClusterOptions) func(purpose) redis.UniversalClient {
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
	return func(use purpose) redis.UniversalClient {
		o := user
		mu.Lock()
		o.Addrs = slices.Collect(maps.Keys(known))
		mu.Unlock()
		o.PoolSize, o.MaxConcurrentDials, o.PoolTimeout = poolSize[use], maxDials, ReplyTimeout
		o.MinIdleConns, o.MaxIdleConns, o.MaxActiveConns = 0, maxIdleConns, 0
		o.PipelinePoolSize, o.PipelineMinIdleConns = -1, 0
		o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = ReplyTimeout, ReplyTimeout, true
		o.MaxRetries, o.DialerRetries = -1, 1
		o.MaxRedirects = max(o.MaxRedirects, 3)
		o.PushNotificationProcessor, o.ClientSideCacheConfig = nil, nil
		o.MaintNotificationsConfig = noMaintenance()
		o.ReadOnly, o.RouteByLatency, o.RouteRandomly = false, false, false
		client := redis.NewClusterClient(&o)
		client.OnNewNode(func(node *redis.Client) { learn(node.Options().Addr) })
		return client
	}
}
