// Package faultproxy is a loopback TCP proxy that slows and breaks the connections to a
// Redis server, real or embedded, in the ways that networks do.
//
// It reads the commands that pass, so clients must speak RESP without TLS.
package faultproxy

import (
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// TB is the part of testing.TB that this package needs.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Command is a command's name and arguments, as a client sent them.
type Command []string

// Is reports whether the command has one of the names, in any case.
func (c Command) Is(names ...string) bool {
	return len(c) > 0 && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c[0]) })
}

func (c Command) subscribes() bool { return c.Is("SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE") }

// Scope says which connections a fault affects.
type Scope int

const (
	// All is every connection.
	All Scope = iota + 1
	// Subscribers are the connections that have sent a subscribe command.
	Subscribers
)

// Proxy forwards connections to one server. It is safe for concurrent use.
type Proxy struct {
	listener net.Listener
	target   string
	running  sync.WaitGroup

	oneWay               atomic.Int64 // a time.Duration
	upstream, downstream throttle

	mu       sync.Mutex
	links    map[*link]struct{}
	refusing Scope
	traps    []*trap
}

// Start starts a proxy to the server at target, and stops it on cleanup.
func Start(tb TB, target string) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatalf("faultproxy: %v", err)
	}
	p := &Proxy{listener: listener, target: target, links: map[*link]struct{}{}}
	p.running.Go(p.accept)
	tb.Cleanup(func() {
		listener.Close()
		p.Refuse(All)
		p.Cut(All)
		p.running.Wait()
	})
	return p
}

// Addr returns the host and port for clients to dial.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Count returns how many connections are open and not black-holed.
func (p *Proxy) Count(scope Scope) int {
	n := 0
	p.each(scope, func(l *link) {
		if !l.silent.Load() {
			n++
		}
	})
	return n
}

// Cut closes the open connections at both ends, and returns their number.
func (p *Proxy) Cut(scope Scope) int {
	return p.each(scope, func(l *link) {
		l.close()
		delete(p.links, l)
	})
}

// Blackhole silences the open connections for good, and returns their number.
// What either end sends is discarded, and neither learns when the other closes:
// the server still serves a blocked pop, and that item is lost. New connections
// work.
func (p *Proxy) Blackhole(scope Scope) int {
	return p.each(scope, func(l *link) { l.silent.Store(true) })
}

// Refuse closes each new connection at once or, for [Subscribers], any
// connection when it tries to subscribe, until [Proxy.Admit]. It does not cut
// the connections that are open.
func (p *Proxy) Refuse(scope Scope) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = scope
}

// Admit ends [Proxy.Refuse].
func (p *Proxy) Admit() { p.Refuse(0) }

func (p *Proxy) refuses(scope Scope) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusing == scope
}

func (p *Proxy) each(scope Scope, visit func(*link)) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := 0
	for l := range p.links {
		if scope == All || l.subscribed.Load() {
			visit(l)
			n++
		}
	}
	return n
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.running.Go(func() { p.serve(client) })
	}
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()

	l := &link{proxy: p, client: throttledConn{client, &p.upstream, &p.downstream}, server: server}
	if !p.add(l) {
		return
	}
	defer p.remove(l)
	l.run()
}

func (p *Proxy) add(l *link) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusing == All {
		return false
	}
	p.links[l] = struct{}{}
	return true
}

func (p *Proxy) remove(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}
