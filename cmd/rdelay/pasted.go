package main

import (
	"net/url"
	"strings"

	"github.com/rdelay/rdelay/internal/shellword"
)

// pastedFlags returns the flags that lead another command to the same server. A password
// in the URL gives way to the name of a variable.
func (s *server) pastedFlags() string {
	var words []string
	add := func(flag, value string) {
		if value != "" {
			words = append(words, "--"+flag, shellword.Quote(value))
		}
	}
	if u, err := s.parseURL(); err == nil && s.url != "" {
		_, inLogin := u.User.Password()
		if name := u.User.Username(); name != "" {
			u.User = url.User(name)
		} else {
			u.User = nil
		}
		query := u.Query()
		inQuery := query.Has("password")
		if query.Del("password"); viaSentinel(u) || inQuery {
			u.RawQuery = query.Encode()
		}
		add("url", u.String())
		if inLogin && viaSentinel(u) {
			add("sentinel-password-env", "SENTINEL_PASSWORD")
		}
		if inQuery || inLogin && !viaSentinel(u) {
			add("password-env", "REDIS_PASSWORD")
		}
	}
	for _, secret := range []*secretFlags{&s.password, &s.sentinelPassword} {
		if secret.variable != nil {
			add(secret.name+"-env", *secret.variable)
		} else if secret.file != nil {
			add(secret.name+"-file", *secret.file)
		}
	}
	add("tls-ca", s.tls.caFile)
	add("tls-cert", s.tls.certFile)
	add("tls-key", s.tls.keyFile)
	add("tls-server-name", s.tls.serverName)
	return strings.Join(words, " ")
}

// commandLine returns a command for a queue on this run's server.
func (a *app) commandLine(subcommand, queue, flags string) string {
	return shellword.WithFlags(shellword.Command(subcommand, queue, flags), a.server.pastedFlags())
}
