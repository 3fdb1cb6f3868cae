package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/prom"
)

const (
	connectRetry = time.Second
	// waitingReminder is the time between two lines of the log that say Redis is away.
	waitingReminder = 30 * time.Second

	// firstUnseenCheck leaves a pattern the time for its first scan.
	firstUnseenCheck = 3 * time.Second
	unseenInterval   = time.Minute
	checksPerWarning = 10
)

// sidecar transfers queues, and tells how that goes.
type sidecar struct {
	options      admin.TransferOptions
	listen       string
	waitForRedis bool

	log         *slog.Logger
	metrics     *prom.Observer
	unseen      prometheus.Gauge
	problems    *problemLog
	transferrer atomic.Pointer[admin.Transferrer] // nil until Redis has answered
}

func (a *app) transferCommand() *cobra.Command {
	s := &sidecar{metrics: prom.New(), unseen: prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "rdelay_unseen_sources", Help: "Named queues that have had no item, and patterns that have matched no queue, since the start.",
	})}
	cmd := &cobra.Command{
		Use:   "transfer [QUEUE...]",
		Short: "Keep moving due items to the ready lists, as a sidecar",
		Long: `Transfer the named queues, and those that --match finds, until Ctrl-C or SIGTERM. They
then never stall, even if only Java uses them. Any number may run at once.

It serves /metrics, /healthz, and /livez, which does not depend on Redis. It logs the
problems that rdelay stat would show, as they begin and end. With --json its log is JSON.

A pattern that starts with * or {* cannot tell "shop" from "{shop}". It transfers the queues
whose name Redis shows, and logs the others until --names or rdelay register says.`,
		Example: "  rdelay transfer orders reminders\n  rdelay transfer --match 'tenant:*' --wait-for-redis --json",
		Args: func(cmd *cobra.Command, names []string) error {
			if len(names)+len(s.options.Patterns) == 0 {
				return fmt.Errorf("got no queue and no --match; usage: %s", cmd.UseLine())
			}
			return nil
		},
		ValidArgsFunction: a.completeQueues,
		RunE: func(cmd *cobra.Command, names []string) error {
			a.started, a.jsonLog = true, a.json
			s.log, s.options.Queues = a.logger(), names
			s.problems = newProblemLog(s.log, a.describeFinding)
			return unlessStopped(cmd.Context(), true, s.run(a, cmd))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.options.Patterns, "match", nil, "also transfer the queues whose names fit this Redis `glob`, as they appear; may be repeated")
	flags.StringVar(&s.listen, "listen", "127.0.0.1:9736", "the `address` to serve on, or '' for none")
	addNamesFlag(cmd, &s.options.Names)
	flags.BoolVar(&s.options.KeepOrder, "keep-order", false, "never sort a long order list, so that Java's peek and poll see offer order")
	flags.BoolVar(&s.waitForRedis, "wait-for-redis", false, "if Redis cannot be reached at the start, keep trying instead of exiting")
	return cmd
}

// run listens before it connects, so that /livez answers while Redis is away.
func (s *sidecar) run(a *app, cmd *cobra.Command) error {
	if err := s.options.Validate(); err != nil {
		return err
	}
	if s.listen != "" {
		addr, stop, err := s.serve()
		if err != nil {
			return err
		}
		defer stop()
		s.listen = addr
	}
	connectAndTransfer := a.connected(s.transfer, rdelay.WithObserver(s.metrics))
	for ctx, logged := cmd.Context(), (time.Time{}); ctx.Err() == nil; backoff.Sleep(ctx, connectRetry) {
		err := connectAndTransfer(cmd, s.options.Queues)
		if !s.waitForRedis || s.transferrer.Load() != nil || exitCode(err) != exitFailed {
			return err
		}
		if time.Since(logged) > waitingReminder {
			s.announce(slog.LevelWarn, "waiting for Redis", "error", complaint(err))
			logged = time.Now()
		}
	}
	return nil
}

// announce logs what the sidecar is doing, and where it listens.
func (s *sidecar) announce(level slog.Level, message string, attrs ...any) {
	if s.listen != "" {
		attrs = append(attrs, "listen", s.listen)
	}
	s.log.Log(context.Background(), level, message, attrs...)
}

func (s *sidecar) transfer(ctx context.Context, client *rdelay.Client, names []string) error {
	transferrer, err := admin.NewTransferrer(client, s.options)
	if err != nil {
		return err
	}
	s.transferrer.Store(transferrer)
	s.announce(slog.LevelInfo, "transferring", "queues", len(names), "patterns", len(s.options.Patterns))
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return transferrer.Run(ctx) })
	tasks.Go(func() error {
		s.problems.watch(ctx, admin.NewWatcher(client), transferrer)
		return nil
	})
	s.watchUnseen(ctx, transferrer)
	return tasks.Wait()
}

// watchUnseen warns of the names that may be mistyped, until ctx ends. They do not fail
// the health check, because a queue has no keys until its first item.
func (s *sidecar) watchUnseen(ctx context.Context, transferrer *admin.Transferrer) {
	for checks, wait := 0, firstUnseenCheck; backoff.Sleep(ctx, wait); wait = unseenInterval {
		unseen := transferrer.Unseen(ctx)
		s.unseen.Set(float64(len(unseen)))
		if len(unseen) == 0 {
			continue
		}
		if checks%checksPerWarning == 0 {
			for _, source := range unseen {
				s.warnUnseen(source)
			}
		}
		checks++
	}
}

func (s *sidecar) warnUnseen(source admin.TransferSource) {
	switch {
	case source.Pattern:
		s.log.Warn("no queue has matched this pattern yet; check it, and the database number", "pattern", source.Name)
	case strings.ContainsAny(source.Name, "*?["):
		s.log.Warn("this queue has had no item yet; if its name is meant as a pattern, put --match before it", "queue", source.Name)
	default:
		s.log.Warn("this queue has had no item yet; check its name, and the database number", "queue", source.Name)
	}
}
