package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"
)

const defaultURL = "redis://localhost:6379"

// server says where Redis is.
type server struct {
	url                       string
	caFile, certFile, keyFile string
}

func (s *server) addFlags(flags *pflag.FlagSet) {
	// The variable is not the flag's default, which help would print.
	flags.Func("url", "the `URL` of a server, a Cluster node or a sentinel (default $REDIS_URL, or "+defaultURL+")", func(url string) error {
		if s.url = url; url == "" { // a script's unset variable must not pick another server
			return errors.New("it is empty")
		}
		return nil
	})
	flags.StringVar(&s.caFile, "tls-ca", "", "a PEM `file` of the authorities to trust, in place of the system's")
	flags.StringVar(&s.certFile, "tls-cert", "", "a PEM `file` with the client's certificate")
	flags.StringVar(&s.keyFile, "tls-key", "", "a PEM `file` with that certificate's key")
}

// connect returns a client that has had an answer from Redis.
func (s *server) connect(ctx context.Context) (redis.UniversalClient, error) {
	raw := strings.TrimSpace(cmp.Or(s.url, os.Getenv("REDIS_URL"), defaultURL))
	u, err := url.Parse(raw)
	// The parser's errors quote the URL, and an @ after the host means that part of
	// a password has been taken for the host.
	if err != nil || u.Opaque != "" || u.Scheme == "" || strings.Contains(u.EscapedPath()+u.RawQuery+u.Fragment, "@") {
		return nil, badInput("the URL must look like redis://HOST:PORT, with any / ? # %% or @ in a password percent-encoded")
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

func isCluster(rdb redis.UniversalClient) bool {
	_, ok := rdb.(*redis.ClusterClient)
	return ok
}

// dial also returns the mode that the server says it runs in.
func (s *server) dial(ctx context.Context, u *url.URL, cluster bool) (redis.UniversalClient, string, error) {
	rdb, err := s.newClient(u, cluster)
	if err != nil {
		if strings.Contains(u.RawQuery, "password=") { // Query drops one that it cannot decode
			err = errors.New("an option is wrong, or the password has an & that is not percent-encoded")
		}
		return nil, "", badInput("cannot use the URL: %w", err)
	}
	// No ACL can deny HELLO, as one can PING. A proxy may not know it.
	hello := redis.NewMapStringInterfaceCmd(ctx, "hello")
	err = rdb.Process(ctx, hello)
	if err != nil && !redis.HasErrorPrefix(err, "unknown command") && !redis.HasErrorPrefix(err, "wrong number of arguments") {
		rdb.Close()
		return nil, "", fmt.Errorf("cannot connect to %s: %w", cmp.Or(u.Host, u.Path), err)
	}
	mode, _ := hello.Val()["mode"].(string)
	return rdb, mode, nil
}

func (s *server) newClient(u *url.URL, cluster bool) (redis.UniversalClient, error) {
	switch {
	case u.Query().Has("master_name"):
		options, err := redis.ParseFailoverURL(u.String())
		if err != nil {
			return nil, err
		}
		if options.RouteByLatency || options.RouteRandomly { // go-redis would panic
			return nil, errors.New("queues need the master, so route_by_latency and route_randomly cannot be set")
		}
		if err := s.secure(options.TLSConfig); err != nil {
			return nil, err
		}
		return redis.NewFailoverClient(options), nil
	case cluster:
		options, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		if err := s.secure(options.TLSConfig); err != nil {
			return nil, err
		}
		return redis.NewClusterClient(options), nil
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, err
	}
	if err := s.secure(options.TLSConfig); err != nil {
		return nil, err
	}
	return redis.NewClient(options), nil
}

// secure adds the files of the TLS flags to config, which is nil without TLS.
func (s *server) secure(config *tls.Config) error {
	if config == nil && s.caFile+s.certFile+s.keyFile != "" {
		return errors.New("the TLS flags need the scheme rediss")
	}
	if s.caFile != "" {
		pem, err := os.ReadFile(s.caFile)
		if err != nil {
			return err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("%s holds no PEM certificate", s.caFile)
		}
	}
	if s.certFile+s.keyFile != "" {
		pair, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
