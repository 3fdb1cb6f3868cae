package link

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// slowestLink is the rate, in bytes a second, that a link is trusted to reach.
	slowestLink = 128 << 10
	// maxBuffered is more than the buffers between here and Redis are likely to hold.
	maxBuffered = 8 << 20
	writeChunk  = 64 << 10
)

// SendTime returns how long a slow link may need for so many bytes. A deadline on a
// call that carries payloads must allow for it.
func SendTime(bytes int) time.Duration {
	return time.Duration(bytes) * time.Second / slowestLink
}

// socket is a private connection that times out on silence. go-redis's timeouts
// cover a whole command or reply, and so fail every large one on a slow link.
// With those turned off, the deadlines that it sets are a context's, and still hold.
type socket struct {
	net.Conn

	silence time.Duration
	forget  func() bool

	mu                          sync.Mutex
	readDeadline, writeDeadline time.Time
	unanswered                  int   // bytes written since the last read
	timedOut                    error // go-redis would ignore the first timeout, and wait again
}

func (s *socket) Read(data []byte) (int, error) {
	silentAt, err := s.arm(&s.readDeadline, s.Conn.SetReadDeadline)
	if err != nil {
		return 0, err
	}
	n, err := s.Conn.Read(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if n > 0 {
		s.unanswered = 0
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && !time.Now().Before(silentAt) {
		s.timedOut = err
	}
	return n, err
}

func (s *socket) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		if _, err = s.arm(&s.writeDeadline, s.Conn.SetWriteDeadline); err != nil {
			break
		}
		var n int
		n, err = s.Conn.Write(data[written:min(written+writeChunk, len(data))])
		written += n
		s.mu.Lock()
		s.unanswered = min(s.unanswered+n, maxBuffered)
		s.mu.Unlock()
	}
	return written, err
}

// arm sets the deadline of the next read or write. What has been written may still
// be draining from buffers, unseen, so that time does not count as silence.
func (s *socket) arm(deadline *time.Time, set func(time.Time) error) (silentAt time.Time, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timedOut != nil {
		return silentAt, s.timedOut
	}
	silentAt = time.Now().Add(s.silence + SendTime(s.unanswered))
	if !deadline.IsZero() && deadline.Before(silentAt) {
		return silentAt, set(*deadline)
	}
	return silentAt, set(silentAt)
}

func (s *socket) SetDeadline(t time.Time) error {
	return errors.Join(s.SetReadDeadline(t), s.SetWriteDeadline(t))
}

func (s *socket) SetReadDeadline(t time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readDeadline = t
	return s.Conn.SetReadDeadline(t)
}

func (s *socket) SetWriteDeadline(t time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeDeadline = t
	return s.Conn.SetWriteDeadline(t)
}

func (s *socket) Close() error {
	s.forget()
	return s.Conn.Close()
}

// NetConn lets go-redis look for push messages on the connection beneath.
func (s *socket) NetConn() net.Conn { return s.Conn }

// rawSocket lets go-redis see that Redis has closed an idle connection, before it
// sends a command whose outcome would then be unknown.
type rawSocket struct {
	*socket
	syscall.Conn
}

// socketHook turns a client's connections into sockets, whoever dials them.
type socketHook struct {
	life    context.Context // its end closes them all
	secure  *atomic.Bool    // set once one uses TLS, as a custom dialer may
	silence time.Duration
}

func (h socketHook) DialHook(dial redis.DialHook) redis.DialHook {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		s := &socket{Conn: conn, silence: h.silence, forget: context.AfterFunc(h.life, func() { conn.Close() })}
		beneath := conn
		if secure, ok := conn.(*tls.Conn); ok {
			beneath = secure.NetConn()
			h.secure.Store(true)
		}
		if raw, ok := beneath.(syscall.Conn); ok {
			return rawSocket{s, raw}, nil
		}
		return s, nil
	}
}

func (socketHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (socketHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
