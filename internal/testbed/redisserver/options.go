//go:build unix

package redisserver

// Option changes how a server starts.
type Option func(*settings)

type settings struct {
	flavor Flavor
	config []string
}

// WithFlavor chooses the server program.
func WithFlavor(flavor Flavor) Option {
	return func(s *settings) { s.flavor = flavor }
}

// WithConfig adds lines to the server's redis.conf, such as "appendonly yes".
// They override this package's own, which turn persistence off.
func WithConfig(lines ...string) Option {
	return func(s *settings) { s.config = append(s.config, lines...) }
}
