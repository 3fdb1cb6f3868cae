package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"
)

const defaultURL = "redis://localhost:6379"

// server says where Redis is, and how to log in.
type server struct {
	prefix string // of its flags' names

	url                        string
	password, sentinelPassword secretFlags
	tls                        tlsFlags
}

func (s *server) addFlags(flags *pflag.FlagSet) {
	s.addFlagsNamed(flags, "", "the `URL` of a server, a Cluster node or a sentinel (default $REDIS_URL, or "+defaultURL+")")
}

// addFlagsNamed puts a prefix before each name, for a command that has a second server.
func (s *server) addFlagsNamed(flags *pflag.FlagSet, prefix, urlUsage string) {
	s.prefix = prefix
	// The variable is not the flag's default, which help would print.
	flags.Func(prefix+"url", urlUsage, func(url string) error {
		if s.url = url; url == "" { // a script's unset variable must not pick another server
			return errors.New("it is empty")
		}
		return nil
	})
	s.password.addTo(flags, prefix+"password", "Redis's password")
	s.sentinelPassword.addTo(flags, prefix+"sentinel-password", "the sentinels' password")
	s.tls.addTo(flags, prefix)
}

// connect returns a client that has had an answer from Redis.
func (s *server) connect(ctx context.Context) (redis.UniversalClient, error) {
	u, err := s.parseURL()
	if err != nil {
		return nil, err
	}
	rdb, mode, err := s.dial(ctx, u, u.Query().Has("addr"))
	if mode == "cluster" && !isCluster(rdb) {
		rdb.Close() // one node alone would show a part of the queues as if it were all
		rdb, _, err = s.dial(ctx, u, true)
	}
	if mode == "sentinel" {
		rdb.Close()
		return nil, badInput("%s is a sentinel: add ?master_name=NAME to the URL", u.Host)
	}
	return rdb, err
}

func (s *server) parseURL() (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(cmp.Or(s.url, os.Getenv("REDIS_URL"), defaultURL)))
	// The parser's errors quote the URL, and an @ after the host means that part of
	// a password has been taken for the host.
	if err != nil || u.Opaque != "" || u.Scheme == "" || strings.Contains(u.EscapedPath()+u.RawQuery+u.Fragment, "@") {
		return nil, badInput("the URL must look like redis://HOST:PORT, with any / ? # %% or @ in a password percent-encoded")
	}
	if !viaSentinel(u) && (strings.Contains(u.RawQuery, "password=") || u.Query().Has("username")) {
		form := u.Scheme + placeholderLogin + "HOST:PORT"
		if u.Scheme == "unix" {
			form = u.Scheme + placeholderLogin + "/PATH"
		}
		return nil, badInput("a user and a password go after the ? only with master_name; write %s, where USER may be empty, or use --%spassword-file", form, s.prefix)
	}
	return u, nil
}

func viaSentinel(u *url.URL) bool { return u.Query().Has("master_name") }

func isCluster(rdb redis.UniversalClient) bool {
	_, ok := rdb.(*redis.ClusterClient)
	return ok
}

// dial also returns the mode that the server says it runs in.
func (s *server) dial(ctx context.Context, u *url.URL, cluster bool) (redis.UniversalClient, string, error) {
	rdb, err := s.newClient(u, cluster)
	if err != nil {
		return nil, "", badInput("%w", err)
	}
	mode, err := modeOf(ctx, rdb)
	if err != nil {
		rdb.Close()
		return nil, "", fmt.Errorf("cannot connect to %s: %w", cmp.Or(u.Host, u.Path), s.explain(ctx, u, err))
	}
	return rdb, mode, nil
}

// modeOf asks with HELLO, which no ACL can deny. Redis 6.0 wants a protocol after it,
// and a proxy may not know it.
func modeOf(ctx context.Context, rdb redis.UniversalClient) (string, error) {
	hello := redis.NewMapStringInterfaceCmd(ctx, "hello")
	err := rdb.Process(ctx, hello)
	if single, ok := rdb.(*redis.Client); ok && redis.HasErrorPrefix(err, "wrong number of arguments") {
		hello = redis.NewMapStringInterfaceCmd(ctx, "hello", single.Options().Protocol)
		err = rdb.Process(ctx, hello)
	}
	if (redis.HasErrorPrefix(err, "unknown command") || redis.HasErrorPrefix(err, "wrong number of arguments")) && !fromSentinel(err) {
		err = nil
	}
	mode, _ := hello.Val()["mode"].(string)
	return mode, err
}

func (s *server) newClient(u *url.URL, cluster bool) (redis.UniversalClient, error) {
	switch {
	case viaSentinel(u):
		options, err := s.failoverOptions(u)
		if err != nil {
			return nil, err
		}
		return redis.NewFailoverClient(options), nil
	case s.sentinelPassword.given():
		return nil, fmt.Errorf("--%ssentinel-password-env and -file need a URL with ?master_name=NAME", s.prefix)
	case cluster:
		options, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, unusableURL(u, err)
		}
		if err := s.applyFlags(options.TLSConfig, &options.Password); err != nil {
			return nil, err
		}
		return redis.NewClusterClient(options), nil
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, unusableURL(u, err)
	}
	if err := s.applyFlags(options.TLSConfig, &options.Password); err != nil {
		return nil, err
	}
	return redis.NewClient(options), nil
}

func (s *server) failoverOptions(u *url.URL) (*redis.FailoverOptions, error) {
	options, err := redis.ParseFailoverURL(u.String())
	switch {
	case err != nil:
		return nil, unusableURL(u, err)
	case options.RouteByLatency || options.RouteRandomly: // go-redis would panic
		return nil, errors.New("cannot use the URL: queues need the master, so route_by_latency and route_randomly cannot be set")
	}
	return options, errors.Join(s.applyFlags(options.TLSConfig, &options.Password), s.sentinelPassword.apply(&options.SentinelPassword))
}

// applyFlags adds the TLS flags and the password's to what the URL has set.
func (s *server) applyFlags(config *tls.Config, password *string) error {
	return errors.Join(s.tls.apply(config), s.password.apply(password))
}

func unusableURL(u *url.URL, err error) error {
	if strings.Contains(u.RawQuery, "password=") { // Query drops one that it cannot decode
		err = errors.New("an option is wrong, or the password has an & that is not percent-encoded")
	}
	return fmt.Errorf("cannot use the URL: %w", err)
}
