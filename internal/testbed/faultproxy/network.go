package faultproxy

import (
	"net"
	"sync"
	"time"
)

// SetLatency adds to every round trip, half in each direction, on open
// connections too. Pipelined commands travel together, as on a real network.
// Opening a connection is not delayed, though its handshake is.
func (p *Proxy) SetLatency(roundTrip time.Duration) { p.oneWay.Store(int64(roundTrip / 2)) }

// SetBandwidth limits each direction, for all connections together. Zero lifts the limit.
func (p *Proxy) SetBandwidth(bytesPerSecond int) {
	p.upstream.setRate(bytesPerSecond)
	p.downstream.setRate(bytesPerSecond)
}

// throttle paces the bytes of one direction.
type throttle struct {
	mu     sync.Mutex
	rate   int // bytes a second
	freeAt time.Time
}

func (t *throttle) setRate(rate int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rate = rate
}

// chunk returns as much of data as may pass at once.
func (t *throttle) chunk(data []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rate == 0 {
		return data
	}
	return data[:min(len(data), t.rate/100+1)]
}

// wait sleeps until n more bytes have had time to pass.
func (t *throttle) wait(n int) {
	t.mu.Lock()
	if t.rate > 0 {
		// A little credit makes up for sleeps that end late.
		if earliest := time.Now().Add(-5 * time.Millisecond); t.freeAt.Before(earliest) {
			t.freeAt = earliest
		}
		t.freeAt = t.freeAt.Add(time.Duration(n) * time.Second / time.Duration(t.rate))
	}
	freeAt := t.freeAt
	t.mu.Unlock()
	time.Sleep(time.Until(freeAt))
}

// throttledConn is the client's side of a link, so that the client sees its
// writes held back and its replies trickle in.
type throttledConn struct {
	net.Conn
	reads, writes *throttle
}

func (c throttledConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(c.reads.chunk(data))
	c.reads.wait(n)
	return n, err
}

func (c throttledConn) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		chunk := c.writes.chunk(data[written:])
		c.writes.wait(len(chunk))
		var n int
		n, err = c.Conn.Write(chunk)
		written += n
	}
	return written, err
}
