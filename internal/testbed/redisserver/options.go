//go:build unix

package redisserver

import (
	"slices"
	"time"
)

// Option changes how a server starts.
type Option func(*settings)

type settings struct {
	flavor      Flavor
	tls         bool
	config      []string
	clockOffset time.Duration

	// What makes a server a replica, a cluster node or a sentinel.
	role     []string
	sentinel bool
}

func (s settings) with(options ...Option) settings {
	for _, option := range options {
		option(&s)
	}
	return s
}

// WithFlavor chooses the server program.
func WithFlavor(flavor Flavor) Option {
	return func(s *settings) { s.flavor = flavor }
}

// WithConfig adds lines to the server's redis.conf, such as "appendonly yes".
// They override this package's own, which turn persistence off.
func WithConfig(lines ...string) Option {
	return func(s *settings) { s.config = slices.Concat(s.config, lines) }
}

// WithoutCommands disables commands, as managed services do.
func WithoutCommands(names ...string) Option { return WithConfig(disabling(names)...) }

func disabling(commands []string) (lines []string) {
	for _, command := range commands {
		lines = append(lines, "rename-command "+command+` ""`)
	}
	return lines
}

// WithTLS makes the server speak only TLS, with a self-signed certificate that
// this package's clients trust.
func WithTLS() Option {
	return func(s *settings) { s.tls = true }
}
