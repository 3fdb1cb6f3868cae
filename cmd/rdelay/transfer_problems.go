package main

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/backoff"
)

const (
	// The first readings come sooner, but leave transfer the time to catch up.
	firstProblemCheck = 3 * time.Second
	problemInterval   = 10 * time.Second
	// problemRest times a reading's length passes before the next, so that very many queues cost Redis little.
	problemRest = 50
)

// problemLog tells of the findings on a sidecar's queues and their masters.
type problemLog struct {
	log      *slog.Logger
	describe func(admin.Finding) findingJSON
	gauge    *prometheus.GaugeVec

	mu      sync.Mutex
	current map[problemKey]admin.Finding
}

type problemKey struct {
	severity      admin.Severity
	topic         admin.Topic
	queue, server string
}

func newProblemLog(log *slog.Logger, describe func(admin.Finding) findingJSON) *problemLog {
	return &problemLog{log: log, describe: describe, gauge: prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "rdelay_problems", Help: "Queues and masters that have a finding of the health check.",
	}, []string{"severity", "topic"})}
}

// watch reads only the masters at first, so that /healthz knows of a replica at once.
func (p *problemLog) watch(ctx context.Context, watcher *admin.Watcher, transferrer *admin.Transferrer) {
	var queues []string
	for rest := firstProblemCheck; ; rest = problemInterval {
		started := time.Now()
		if health, err := watcher.Read(ctx, queues...); err == nil { // transfer itself logs an outage
			p.update(problemsAmong(health.Findings()))
			rest = max(rest, min(problemRest*time.Since(started), time.Minute))
		}
		if !backoff.Sleep(ctx, rest) {
			return
		}
		queues = transferrer.Queues()
	}
}

func (p *problemLog) update(problems []admin.Finding) {
	now := map[problemKey]admin.Finding{}
	for _, f := range problems {
		now[problemKey{f.Severity, f.Topic, f.Queue, f.Server}] = f
	}
	p.mu.Lock()
	before := p.current
	p.current = now
	p.mu.Unlock()

	for key, f := range now {
		if _, known := before[key]; known {
			continue
		}
		level := slog.LevelWarn
		if f.Severity == admin.SeverityError {
			level = slog.LevelError
		}
		p.gauge.WithLabelValues(string(f.Severity), string(f.Topic)).Inc()
		cure := []any{"advice", f.Advice, "command", p.describe(f).Command}
		if f.Guide != "" {
			cure = append(cure, "guide", f.Guide)
		}
		p.logger(f).Log(context.Background(), level, f.Problem, cure...)
	}
	for key, f := range before {
		if _, lasts := now[key]; !lasts {
			p.gauge.WithLabelValues(string(f.Severity), string(f.Topic)).Dec()
			p.logger(f).Info("a problem has ended", "severity", f.Severity)
		}
	}
}

func (p *problemLog) logger(f admin.Finding) *slog.Logger {
	if f.Queue != "" {
		return p.log.With("queue", f.Queue, "topic", f.Topic)
	}
	return p.log.With("server", cmp.Or(f.Server, "Redis"), "topic", f.Topic)
}

// refusals names the masters that take no write. A transfer there works until an item falls due.
func (p *problemLog) refusals() (lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.current {
		if f.Topic == admin.TopicWrites {
			lines = append(lines, cmp.Or(f.Server, "Redis")+": "+f.Problem)
		}
	}
	slices.Sort(lines)
	return lines
}
