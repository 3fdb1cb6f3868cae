package rdelay

import (
	"cmp"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/session"
)

const (
	defaultMaxPayload = 16 << 20
	largestMaxPayload = 500 << 20 // Redis takes strings of up to 512 MiB
)

// Client is what queues share: connections, the logger and the observer. One
// serves a whole program, and is safe for concurrent use.
type Client struct{ box }

type box = sealed.Box[*clientState]

type clientState struct {
	Session    *session.Session // nil if Err is set
	Err        error
	Observer   Observer
	MaxPayload int
	TrustCodec bool

	logger *slog.Logger
}

// NewClient returns a client on a single server, Sentinel or Cluster. It does not
// connect yet. A client that it cannot use, such as a [redis.Ring], or a bad
// option, makes opening a queue fail with [ErrInvalid].
//
// rdb is borrowed and never closed. Short calls go through it. Pops, pub/sub,
// transfers, workers, and writes that wait for a replica or use TLS have private
// connections, copied from its options, so they cannot exhaust its pool and its hooks
// do not see them. That needs a *redis.Client or a *redis.ClusterClient; any other implementation lends
// its own connections for everything.
func NewClient(rdb redis.UniversalClient, options ...Option) *Client {
	state := &clientState{MaxPayload: defaultMaxPayload}
	for _, option := range options {
		option.apply(state)
	}
	if state.MaxPayload < 1 || state.MaxPayload > largestMaxPayload {
		state.Err = fault.Invalid("WithMaxPayload needs 1 to %d bytes, not %d", largestMaxPayload, state.MaxPayload)
	} else {
		state.Session, state.Err = session.New(rdb, cmp.Or(state.logger, slog.Default()))
	}
	return sealed.New[Client](state)
}

// Close closes the client's queues and waits for every goroutine that they
// started. Blocked takes return [ErrClosed], and workers drain first. It is safe
// to call more than once, and always returns nil.
func (c *Client) Close() error {
	if state := sealed.Open(c); state != nil && state.Session != nil {
		state.Session.Close()
	}
	return nil
}

// Option configures a [Client].
type Option interface{ apply(*clientState) }

type option func(*clientState)

func (o option) apply(state *clientState) { o(state) }

// WithLogger sets where faults in the background are reported; the default is
// [slog.Default]. Each message is logged at most once a minute for each queue
// and cause, with a count of the repeats.
func WithLogger(logger *slog.Logger) Option {
	return option(func(state *clientState) { state.logger = logger })
}

// WithObserver adds an observer, which is told of offers, transfers and handled items.
// Several are told in the order given.
func WithObserver(observer Observer) Option {
	return option(func(state *clientState) {
		if state.Observer == nil {
			state.Observer = observer
		} else {
			state.Observer = MultiObserver(state.Observer, observer)
		}
	})
}

// WithMaxPayload sets the largest encoded value, in bytes, that the client stores.
// The default is 16 MiB, and the most is 500 MiB. It never limits reading.
func WithMaxPayload(bytes int) Option {
	return option(func(state *clientState) { state.MaxPayload = bytes })
}

// WithoutCodecCheck opens queues that would fail with [ErrWrongCodec], and records
// each one's codec as its format. It is for one deploy, when a queue changes its codec
// or drops an earlier version of a class. A producer with the wrong codec destroys
// items, because Java's take removes one before it fails to decode it.
func WithoutCodecCheck() Option {
	return option(func(state *clientState) { state.TrustCodec = true })
}
