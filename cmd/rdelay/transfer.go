package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/prom"
)

const httpTimeout = 10 * time.Second

// sidecar transfers queues, and tells how that goes.
type sidecar struct {
	listen    string
	keepOrder bool
	metrics   *prom.Observer
	health    *health
}

func (s *sidecar) Observe(event rdelay.Event) {
	s.metrics.Observe(event)
	if event, ok := event.(rdelay.TransferEvent); ok {
		s.health.record(event)
	}
}

func (a *app) transferCommand() *cobra.Command {
	s := &sidecar{metrics: prom.New(), health: newHealth()}
	cmd := &cobra.Command{
		Use:   "transfer QUEUE...",
		Short: "Keep moving due items to the ready lists, as a sidecar",
		Long: `Transfer the named queues until Ctrl-C or SIGTERM, so that they never stall, even if
only Java uses them. Any number may run at once. It serves /metrics and /healthz.`,
		Example:           "  rdelay transfer orders reminders",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeQueues,
	}
	cmd.Flags().StringVar(&s.listen, "listen", "127.0.0.1:9736", "the `address` to serve on, or '' for none")
	cmd.Flags().BoolVar(&s.keepOrder, "keep-order", false, "never sort a long order list, so that Java's peek and poll see offer order")
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, names []string) error {
		return unlessStopped(ctx, true, s.run(ctx, client, slices.Compact(slices.Sorted(slices.Values(names))), a.logger()))
	}, rdelay.WithObserver(s))
	return cmd
}

func (s *sidecar) run(ctx context.Context, client *rdelay.Client, names []string, log *slog.Logger) error {
	var options []delayed.Option
	if s.keepOrder {
		options = append(options, delayed.WithoutSorting())
	}
	for _, name := range names {
		if _, err := delayed.Open(ctx, client, name, compat.Bytes(), options...); err != nil {
			return err
		}
	}
	if s.listen == "" {
		log.Info("transferring", "queues", len(names))
		<-ctx.Done()
		return nil
	}

	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.metrics, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.Handle("GET /healthz", s.health.handler(names))
	server := &http.Server{Handler: routes, ReadTimeout: httpTimeout, WriteTimeout: httpTimeout}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	log.Info("transferring", "queues", len(names), "listen", listener.Addr())
	return server.Serve(listener)
}
