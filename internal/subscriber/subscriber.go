// Package subscriber keeps one pub/sub connection alive for all of a client's
// queues. go-redis's own health check never waits for the pong and its channel
// methods hide errors, so this one receives and pings by itself.
package subscriber

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/rdelay/rdelay/internal/link"
)

// Listener is called with each message, and with "" after each confirmed
// subscription, since messages may have been missed before it. It must not block.
type Listener func(message string)

// PatternListener hears of the channels that match a pattern. Neither of its
// functions may block.
type PatternListener struct {
	// Heard is called with each message's channel, and with "" after each confirmed
	// subscription.
	Heard func(channel string)
	// Refused is called every few seconds while Redis denies the subscription.
	Refused func(error)
}

// topic is a channel or a pattern.
type topic struct {
	name    string
	pattern bool
}

type listener struct {
	hear    func(text string)
	refused func(error) // nil for a channel
}

// Subscriber routes messages to listeners.
type Subscriber struct {
	link    *link.Link
	log     *slog.Logger
	changed chan struct{}

	mu        sync.Mutex
	listeners map[topic][]*listener
	// On the current connection:
	asked       map[topic]bool
	unconfirmed map[topic]bool
	edited      map[topic]bool // since asked was last brought in line
	refusal     error          // the last since the unconfirmed were asked for again
}

// New returns a Subscriber, which does nothing until Run.
func New(l *link.Link, log *slog.Logger) *Subscriber {
	return &Subscriber{
		link: l, log: log, changed: make(chan struct{}, 1),
		listeners: map[topic][]*listener{}, edited: map[topic]bool{},
	}
}

// Listen adds a listener to a channel until stop is called.
func (s *Subscriber) Listen(channel string, l Listener) (stop func()) {
	return s.add(topic{name: channel}, &listener{hear: l})
}

// ListenPattern adds a listener to a glob until stop is called.
func (s *Subscriber) ListenPattern(pattern string, l PatternListener) (stop func()) {
	return s.add(topic{name: pattern, pattern: true}, &listener{hear: l.Heard, refused: l.Refused})
}

func (s *Subscriber) add(t topic, l *listener) (stop func()) {
	s.edit(t, func(listeners []*listener) []*listener { return append(listeners, l) })
	return func() {
		s.edit(t, func(listeners []*listener) []*listener {
			return slices.DeleteFunc(listeners, func(other *listener) bool { return other == l })
		})
	}
}

func (s *Subscriber) edit(t topic, change func([]*listener) []*listener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.edited[t] = true
	if s.listeners[t] = change(s.listeners[t]); len(s.listeners[t]) == 0 {
		delete(s.listeners, t)
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// forgetConnection starts over, with every topic still to be asked for.
func (s *Subscriber) forgetConnection() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked, s.unconfirmed, s.edited, s.refusal = map[topic]bool{}, map[topic]bool{}, map[topic]bool{}, nil
	for t := range s.listeners {
		s.edited[t] = true
	}
}

// differences returns what to tell Redis. Its work is in proportion to the edits
// since the last call, and not to the number of topics.
func (s *Subscriber) differences() (add, drop []topic, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.listeners) == 0 {
		return nil, nil, errNoListeners
	}
	for t := range s.edited {
		switch wanted := len(s.listeners[t]) > 0; {
		case wanted && !s.asked[t]:
			s.asked[t], s.unconfirmed[t] = true, true
			add = append(add, t)
		case !wanted && s.asked[t]:
			delete(s.asked, t)
			delete(s.unconfirmed, t)
			drop = append(drop, t)
		}
	}
	s.edited = map[topic]bool{} // a cleared map would keep its size, and be slow to walk
	return add, drop, nil
}

// askAgain marks what Redis has refused as still to be asked for. Its error does not
// say which topic is meant, so that is every one that it has not confirmed.
func (s *Subscriber) askAgain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusal == nil {
		return
	}
	for t := range s.unconfirmed {
		delete(s.asked, t)
		s.edited[t] = true
		for _, l := range s.listeners[t] {
			if l.refused != nil {
				l.refused(s.refusal)
			}
		}
	}
	s.unconfirmed, s.refusal = map[topic]bool{}, nil
}

func (s *Subscriber) refuse(err error) {
	s.log.Warn("subscription refused; polling instead", "error", err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = err
}

func (s *Subscriber) deliver(t topic, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.unconfirmed, t)
	for _, l := range s.listeners[t] {
		l.hear(text)
	}
}
