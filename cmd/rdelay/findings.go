package main

import (
	"cmp"
	"fmt"
	"slices"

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

func (a *app) printFindings(findings []admin.Finding) error {
	for _, f := range findings {
		described := a.describeFinding(f)
		if err := report(a, described, described.String()); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) warnOfServers(health admin.Health) {
	for _, server := range health.Servers {
		for _, f := range problemsAmong(server.Findings) {
			fmt.Fprintln(a.stderr, a.describeFinding(f))
		}
	}
}
