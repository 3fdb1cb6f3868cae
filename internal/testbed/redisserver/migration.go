//go:build unix

package redisserver

import "slices"

// Migration is a slot on its way to another master.
type Migration struct {
	cluster        *Cluster
	slot           int
	source, target *Server
}

// BeginMigration marks the key's slot as migrating to the next shard, and moves
// no key yet.
func (c *Cluster) BeginMigration(key string) *Migration {
	c.tb.Helper()
	masters, source := c.Masters(), c.MasterFor(key)
	target := masters[(slices.Index(masters, source)+1)%shardCount]
	m := &Migration{cluster: c, slot: source.slotOf(key), source: source, target: target}
	target.mustDo("CLUSTER", "SETSLOT", m.slot, "IMPORTING", c.ids[source])
	source.mustDo("CLUSTER", "SETSLOT", m.slot, "MIGRATING", c.ids[target])
	return m
}

// Move moves those of the given keys that exist, which splits the slot between
// two masters.
func (m *Migration) Move(keys ...string) {
	m.cluster.tb.Helper()
	for _, key := range keys {
		m.source.mustDo("MIGRATE", host, m.target.port, key, 0, patience.Milliseconds())
	}
}

// Finish moves the remaining keys and gives the slot to its new master.
func (m *Migration) Finish() {
	m.cluster.tb.Helper()
	for keys := m.remaining(); len(keys) > 0; keys = m.remaining() {
		m.Move(keys...)
	}
	// The target comes first, or the source would send clients to a node that
	// sends them back.
	for _, master := range append([]*Server{m.target, m.source}, m.cluster.Masters()...) {
		master.mustDo("CLUSTER", "SETSLOT", m.slot, "NODE", m.cluster.ids[m.target])
	}
}

func (m *Migration) remaining() []string {
	m.cluster.tb.Helper()
	keys, _ := m.source.mustDo("CLUSTER", "GETKEYSINSLOT", m.slot, 100).StringSlice()
	return keys
}
