package faultproxy

import (
	"bufio"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// link is a client's connection and its counterpart to the server.
type link struct {
	proxy          *Proxy
	client, server net.Conn
	subscribed     atomic.Bool
	silent         atomic.Bool

	mu         sync.Mutex
	unanswered []Command
}

func (l *link) run() {
	var directions sync.WaitGroup
	directions.Go(func() { l.relay(l.client, l.server, l.passCommand) })
	directions.Go(func() { l.relay(l.server, l.client, l.passReply) })
	directions.Wait()
}

// packet is a value on its way.
type packet struct {
	raw     []byte
	arrival time.Time
}

// relay copies whole values until a connection fails or pass refuses one.
func (l *link) relay(from, to net.Conn, pass func(value) bool) {
	inFlight := make(chan packet, 4096)
	var sender sync.WaitGroup
	sender.Go(func() { l.send(to, inFlight) })
	defer sender.Wait()
	defer close(inFlight)

	reader := bufio.NewReader(from)
	for {
		v, err := readValue(reader)
		if err != nil {
			return
		}
		if l.silent.Load() {
			continue
		}
		if !pass(v) {
			return
		}
		inFlight <- packet{v.raw, time.Now().Add(time.Duration(l.proxy.oneWay.Load()))}
	}
}

// send writes each packet at its time, and then closes the link.
func (l *link) send(to net.Conn, inFlight <-chan packet) {
	writer := bufio.NewWriter(to)
	flush := func() {
		if writer.Flush() != nil {
			l.hangUp()
		}
	}
	for p := range inFlight {
		if time.Until(p.arrival) > 0 {
			flush()
			time.Sleep(time.Until(p.arrival))
		}
		if !l.silent.Load() {
			_, _ = writer.Write(p.raw) // Flush repeats the error
		}
		if len(inFlight) == 0 {
			flush()
		}
	}
	l.hangUp()
}

// hangUp passes on the end of one connection to the other.
func (l *link) hangUp() {
	if !l.silent.Load() {
		l.close()
	}
}

func (l *link) passCommand(v value) bool {
	command := Command(v.bulks)
	if command.subscribes() {
		if l.proxy.refuses(Subscribers) {
			return false
		}
		l.subscribed.Store(true)
	}
	if !l.subscribed.Load() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.unanswered = append(l.unanswered, command)
	}
	return true
}

// passReply pairs replies with commands by their order, which holds in
// pipelines too. Pushes answer no command.
func (l *link) passReply(v value) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if v.isPush() || len(l.unanswered) == 0 {
		return true
	}
	command := l.unanswered[0]
	l.unanswered = l.unanswered[1:]
	return v.isError() || !l.proxy.spring(command)
}

func (l *link) close() {
	l.client.Close()
	l.server.Close()
}
