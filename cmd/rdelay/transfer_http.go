package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rdelay/rdelay/admin"
)

const httpTimeout = 10 * time.Second

// serve answers the sidecar's routes until stop is called. Transfer does not depend on it.
func (s *sidecar) serve() (addr string, stop func(), err error) {
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return "", nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.metrics, s.unseen, s.problems.gauge, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", s.answerHealth)
	routes.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	server := &http.Server{
		Handler: routes, ReadTimeout: httpTimeout, WriteTimeout: httpTimeout,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelError),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the HTTP server has stopped", "error", err)
		}
	}()
	return listener.Addr().String(), func() { server.Close() }, nil
}

// answerHealth does not count a backlog as a fault, since a restart would only make it longer.
func (s *sidecar) answerHealth(w http.ResponseWriter, _ *http.Request) {
	if faults := s.faults(); faults != nil {
		http.Error(w, strings.Join(faults, "\n"), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *sidecar) faults() (lines []string) {
	transferrer := s.transferrer.Load()
	if transferrer == nil {
		return []string{"waiting for Redis"}
	}
	lines = s.problems.refusals()
	for _, source := range transferrer.Stalled() {
		work := "transfer"
		if source.Pattern {
			work = "scan for queues"
		}
		lines = append(lines, fmt.Sprintf("%s: no %s has worked in the last %v", printable(source.Name), work, admin.StalledAfter))
	}
	return lines
}
