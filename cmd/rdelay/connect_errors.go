package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"
)

// placeholderLogin shows where a URL has its credentials, and is the only such text
// that an error may print.
const placeholderLogin = "://USER:PASSWORD@"

// explain names the likely cause of a failure to connect, and what to do.
func (s *server) explain(ctx context.Context, u *url.URL, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if !viaSentinel(u) {
		return s.advise(u, err, "the server", "password", "as "+u.Scheme+placeholderLogin+"…")
	}
	if !fromSentinel(err) {
		return s.advise(u, err, "the master", "password", "as its option \"password\"")
	}
	options, _ := s.failoverOptions(u) // it has passed once
	names, sentinelErr := masterNames(ctx, options)
	switch {
	case redis.HasErrorPrefix(sentinelErr, "unknown command"):
		return errors.New("it is not a sentinel, so remove master_name from the URL")
	case sentinelErr == nil && !slices.Contains(names, options.MasterName):
		return fmt.Errorf("the sentinel knows no master named %q; master_name must be one of %q", options.MasterName, names)
	case errors.Is(err, redis.Nil):
		return fmt.Errorf("the sentinel knows no master named %q; check master_name", options.MasterName)
	case sentinelErr != nil:
		err = sentinelErr
	}
	return s.advise(u, err, "the sentinel", "sentinel-password", "as "+u.Scheme+placeholderLogin+"…")
}

// fromSentinel goes by go-redis's text, which calls a sentinel unreachable whatever it answers.
func fromSentinel(err error) bool { return strings.Contains(err.Error(), "sentinels") }

// masterNames asks the first sentinel that answers.
func masterNames(ctx context.Context, o *redis.FailoverOptions) (names []string, err error) {
	for _, addr := range o.SentinelAddrs {
		sentinel := redis.NewClient(&redis.Options{
			Addr: addr, Username: o.SentinelUsername, Password: o.SentinelPassword, TLSConfig: o.TLSConfig,
			DialTimeout: o.DialTimeout, ReadTimeout: o.ReadTimeout, DialerRetries: 1, MaxRetries: -1,
		})
		masters := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "masters")
		err = sentinel.Process(ctx, masters)
		sentinel.Close()
		for _, master := range masters.Val() {
			names = append(names, master["name"])
		}
		if _, answered := errors.AsType[redis.Error](err); answered || err == nil {
			break
		}
	}
	return names, err
}

// advise takes who failed, the flag for its password, and where a URL has that.
func (s *server) advise(u *url.URL, err error, who, passwordFlag, inURL string) error {
	var advice string
	switch text := err.Error(); {
	case strings.Contains(text, "NOAUTH"):
		return fmt.Errorf("%s needs a password (NOAUTH); give it with --%s-env or --%[2]s-file, or in the URL %s", who, s.prefix+passwordFlag, inURL)
	case strings.Contains(text, "WRONGPASS"):
		advice = who + " refused the user or the password"
	case isA[x509.UnknownAuthorityError](err):
		advice = "to trust its authority, give --" + s.prefix + "tls-ca"
	case isA[x509.HostnameError](err):
		advice = "give a name that the certificate has with --" + s.prefix + "tls-server-name"
	case u.Scheme == "redis" && hungUp(err):
		advice = who + " hung up without an answer, as a TLS port does; for TLS the scheme is rediss"
	case u.Scheme != "rediss":
		return err
	case isA[tls.RecordHeaderError](err) || handshakeTimedOut(err):
		advice = who + " does not answer in TLS; without TLS the scheme is redis"
	case s.tls.certFile == "" && (hungUp(err) || strings.Contains(text, "certificate required")):
		advice = fmt.Sprintf("if %s wants a client certificate, give --%stls-cert and --%[2]stls-key", who, s.prefix)
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// handshakeTimedOut relies on the timeout of a dial or a read being a *net.OpError.
func handshakeTimedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) && !isA[*net.OpError](err)
}
