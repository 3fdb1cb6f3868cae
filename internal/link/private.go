package link

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

type purpose int

const (
	background purpose = iota
	transfer
	blocking
)

// Connections to each server.
var poolSize = [...]int{background: 8, transfer: 8, blocking: 4096}

// privateClients holds copies of the user's client. One timeout retires them
// all: their other connections have probably gone silent too, and each would
// cost a timeout to find out. So does a change of master under Sentinel.
type privateClients struct {
	open        opener
	follower    *follower
	dropSockets context.CancelFunc

	secure        atomic.Bool // the connections use TLS
	underSentinel bool
	failovers     atomic.Int64 // counted once the old master's connections are retired

	mu          sync.Mutex
	current     *generation
	subscribers map[redis.UniversalClient]struct{}
	closed      bool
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
	p := &privateClients{subscribers: map[redis.UniversalClient]struct{}{}}
	p.follower = newFollower(p.reconnect)
	hook := socketHook{silence: ReplyTimeout, secure: &p.secure}
	hook.life, p.dropSockets = context.WithCancel(context.Background())
	switch rdb := rdb.(type) {
	case *redis.Client:
		options := *rdb.Options()
		p.secure.Store(options.TLSConfig != nil)
		if options.Addr == "FailoverClient" {
			options.Dialer, p.underSentinel = p.follower.dialer(rdb), true
		}
		p.open = singleOpener(options, hook)
	case *redis.ClusterClient:
		options := *rdb.Options()
		p.secure.Store(options.TLSConfig != nil)
		if options.ClusterSlots != nil {
			options.ClusterSlots, p.underSentinel = p.follower.slots(rdb), true
		}
		p.open = clusterOpener(options, hook)
	default:
		return nil
	}
	return p
}

func (p *privateClients) pool(use purpose) *Pool {
	return &Pool{private: true, acquire: func() (redis.UniversalClient, func(error)) {
		g := p.acquire()
		return g.clients[use], func(err error) { p.release(g, isTimeout(err)) }
	}}
}

func (p *privateClients) acquire() *generation {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		p.current = new(generation)
		for use, size := range poolSize {
			p.current.clients[use] = p.open(size)
		}
		if p.closed {
			p.current.close()
		}
	}
	p.current.users++
	return p.current
}

// release closes a retired generation only after its last user. Closing under a pop
// would lose the item, and under any call it can make go-redis print a complaint.
func (p *privateClients) release(g *generation, retire bool) {
	p.mu.Lock()
	g.users--
	if p.current == g && retire {
		p.current = nil
	}
	unused := p.current != g && g.users == 0
	p.mu.Unlock()
	if unused {
		g.close()
	}
}

func (p *privateClients) retire() {
	p.mu.Lock()
	g := p.current
	if g != nil {
		g.users++
	}
	p.mu.Unlock()
	if g != nil {
		p.release(g, true)
	}
}

// subscriber returns a client for one pub/sub connection, and a function that closes it.
func (p *privateClients) subscriber() (rdb redis.UniversalClient, closeConn func()) {
	rdb = p.open(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subscribers[rdb] = struct{}{}
	return rdb, func() {
		rdb.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.subscribers, rdb)
	}
}

// reconnect makes later calls use new connections, and cuts those of subscribers.
func (p *privateClients) reconnect() {
	p.retire()
	p.failovers.Add(1)
	p.mu.Lock()
	subscribers := slices.Collect(maps.Keys(p.subscribers))
	p.mu.Unlock()
	for _, rdb := range subscribers {
		rdb.Close()
	}
}

// close fails the calls in flight and all later ones.
func (p *privateClients) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.dropSockets()
	p.retire()
	p.follower.close()
}
