//go:build unix

package javapeer

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Topology tells Redisson where Redis is.
type Topology struct{ args []string }

// Single is one server at host:port.
func Single(addr string) Topology { return Topology{[]string{"single", addr}} }

// Cluster is a Redis Cluster with nodes at the given addresses.
func Cluster(addrs ...string) Topology {
	return Topology{slices.Concat([]string{"cluster"}, addrs)}
}

// Sentinel is the master that the sentinels at the given addresses know by name.
func Sentinel(masterName string, addrs ...string) Topology {
	return Topology{slices.Concat([]string{"sentinel", masterName}, addrs)}
}

// Peer is a JVM with one Redisson client, which can open many queues. It does
// one call at a time, so a blocked Take holds up every other call, though not
// the transfer.
type Peer struct {
	process *Process
}

// Start starts a peer and kills it on cleanup. It returns at once, so that
// several JVMs can start side by side; the first call waits for the connection.
func Start(tb TB, release Release, topology Topology) *Peer {
	tb.Helper()
	dir, err := javaDir()
	if err != nil {
		tb.Fatalf("javapeer: %v", err)
	}
	program := Compile(tb, release, filepath.Join(dir, "queuepeer"))
	return &Peer{program.Start(tb, "QueuePeer", WithArgs(topology.args...))}
}

// Exit ends the JVM and waits until it is gone.
func (p *Peer) Exit() error { return p.process.Exit() }

// Stderr returns the warnings and errors that Redisson has logged.
func (p *Peer) Stderr() string { return p.process.Stderr() }

// call speaks the protocol that QueuePeer.java describes.
func (p *Peer) call(request ...string) ([]string, error) {
	fields := make([]string, len(request))
	for i, field := range request {
		fields[i] = base64.StdEncoding.EncodeToString([]byte(field))
	}
	line, err := p.process.Ask(strings.Join(fields, "\t"))
	if err != nil {
		return nil, err
	}

	var reply []string
	for field := range strings.SplitSeq(line, "\t") {
		decoded, err := base64.StdEncoding.DecodeString(field)
		if err != nil {
			return nil, fmt.Errorf("reply %.200q: %w", line, err)
		}
		reply = append(reply, string(decoded))
	}
	if reply[0] != "ok" {
		return nil, fmt.Errorf("java: %s", strings.Join(reply[1:], " "))
	}
	return reply[1:], nil
}
