package main

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/shellword"
)

// findingJSON is a finding for programs.
type findingJSON struct {
	Severity admin.Severity `json:"severity"`
	Topic    admin.Topic    `json:"topic"`
	Queue    string         `json:"queue,omitempty"`
	Server   string         `json:"server,omitempty"`
	Problem  string         `json:"problem"`
	Advice   string         `json:"advice"`
	Command  string         `json:"command"`
	Guide    string         `json:"guide,omitempty"`
}

func (a *app) describeFinding(f admin.Finding) findingJSON {
	return findingJSON{f.Severity, f.Topic, f.Queue, f.Server, f.Problem, f.Advice, shellword.WithFlags(f.Command, a.server.pastedFlags()), f.Guide}
}

// String has the command on a line of its own, to be copied whole.
func (f findingJSON) String() string {
	subject := "queue " + printable(f.Queue)
	if f.Queue == "" {
		subject = printable(cmp.Or(f.Server, "server"))
	}
	text := fmt.Sprintf("%-7s  %s: %s\n%9s%s\n%11s%s", f.Severity, subject, f.Problem, "", f.Advice, "", f.Command)
	if f.Guide != "" {
		text += fmt.Sprintf("\n%9sThe steps: %s", "", f.Guide)
	}
	return frontend.Escape(text)
}

// problemsAmong leaves out the notes.
func problemsAmong(findings []admin.Finding) []admin.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f admin.Finding) bool { return f.Severity == admin.SeverityNote })
}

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
