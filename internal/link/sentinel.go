package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

var errNoKnownMaster = errors.New("no master is known")

// dialer returns the dialer for copies of a failover client, whose own asks a
// sentinel each time, and waits out a frozen one.
func (f *follower) dialer(user *redis.Client) redis.DialHook {
	options := *user.Options()
	var redial atomic.Pointer[source[net.Conn]]
	lookup := func(ctx context.Context) (net.Conn, error) {
		conn, err := options.Dialer(ctx, options.Network, options.Addr)
		if err == nil {
			redial.Store(new(directRoute(conn, options.TLSConfig)))
			if addr := tcpPeer(conn); addr != "" {
				f.record(addr)
			}
		}
		return conn, err
	}
	lastKnown := func(ctx context.Context) (net.Conn, error) {
		if dial := redial.Load(); dial != nil {
			return (*dial)(ctx)
		}
		return nil, errNoKnownMaster
	}
	probe := func(ctx context.Context) error {
		conn, err := lookup(ctx)
		if err != nil {
			return err
		}
		if tcpPeer(conn) == "" {
			f.record(rand.Text()) // a tunnel hides the master, so it may have moved
		}
		_ = conn.Close() // nothing was sent
		return nil
	}
	f.ask = func(ctx context.Context) error {
		conn, err := lookup(ctx)
		if err == nil {
			_ = conn.Close() // nothing was sent
		}
		return err
	}
	changed := poolChanges(user)
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		f.watch(changed, probe)
		return askSentinel(ctx, f, lookup, lastKnown, func(conn net.Conn) { conn.Close() })
	}
}

// poolChanges reports whether a failover client has opened or dropped a connection
// since the last call. It drops them all at a failover, so it must hold at least one.
func poolChanges(user *redis.Client) func(context.Context) bool {
	var last redis.PoolStats
	return func(ctx context.Context) bool {
		now := *user.PoolStats()
		if now.TotalConns == 0 && last.TotalConns == 0 {
			user.Ping(ctx) // if it fails, the next call tries again
			now = *user.PoolStats()
		}
		changed := now.TotalConns == 0 || now.TotalConns != last.TotalConns || now.Misses != last.Misses
		last = now
		return changed
	}
}

func tcpPeer(conn net.Conn) string {
	if addr, ok := conn.RemoteAddr().(*net.TCPAddr); ok && addr.Port != 0 {
		return addr.String()
	}
	return ""
}

// directRoute dials conn's peer again, with no sentinel. It refuses where the user's
// dialer made another kind of connection than the options describe, such as a tunnel.
func directRoute(conn net.Conn, config *tls.Config) source[net.Conn] {
	addr := tcpPeer(conn)
	if _, plain := conn.(*net.TCPConn); plain && config == nil {
		return func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", addr) }
	}
	if secure, ok := conn.(*tls.Conn); ok && config != nil {
		if _, plain := secure.NetConn().(*net.TCPConn); plain {
			dialer := tls.Dialer{Config: config.Clone()}
			dialer.Config.ServerName = cmp.Or(config.ServerName, secure.ConnectionState().ServerName)
			return func(ctx context.Context) (net.Conn, error) { return dialer.DialContext(ctx, "tcp", addr) }
		}
	}
	return func(context.Context) (net.Conn, error) { return nil, errNoKnownMaster }
}

// slots returns the slot map for copies of a Cluster client that has a function for
// it, as one from NewFailoverClusterClient does.
func (f *follower) slots(user *redis.ClusterClient) source[[]redis.ClusterSlot] {
	var latest atomic.Pointer[[]redis.ClusterSlot]
	lookup := func(ctx context.Context) ([]redis.ClusterSlot, error) {
		slots, err := user.Options().ClusterSlots(ctx)
		if err == nil {
			latest.Store(&slots)
			if len(slots) == 1 && len(slots[0].Nodes) > 0 {
				f.record(slots[0].Nodes[0].Addr)
			}
		}
		return slots, err
	}
	lastKnown := func(context.Context) ([]redis.ClusterSlot, error) {
		if slots := latest.Load(); slots != nil {
			return *slots, nil
		}
		return nil, errNoKnownMaster
	}
	var usersMaster *redis.Client
	changed := func(ctx context.Context) bool {
		before := usersMaster
		usersMaster, _ = user.MasterForKey(ctx, "any") // nil while it is unknown
		return usersMaster != before
	}
	f.ask = func(ctx context.Context) error {
		_, err := lookup(ctx)
		return err
	}
	return func(ctx context.Context) ([]redis.ClusterSlot, error) {
		f.watch(changed, f.ask)
		return askSentinel(ctx, f, lookup, lastKnown, func([]redis.ClusterSlot) {})
	}
}
