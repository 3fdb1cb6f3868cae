package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/backoff"
)

const (
	defaultUIAddress = "127.0.0.1:9737"
	uiHeaderTimeout  = 10 * time.Second
	uiIdleTimeout    = time.Minute
)

func (a *app) uiCommand() *cobra.Command {
	var (
		access    uiAccess
		classpath classpathFlag
		options   web.Options
	)
	cmd := &cobra.Command{
		Use:   "ui [QUEUE...]",
		Short: "Serve web pages that show the queues and their items",
		Long: `Serve the inspector until Ctrl-C or SIGTERM. It shows the named queues or, with no
name, every queue. It changes nothing without --allow-changes. If Redis is down at the
start, it waits.

To reach it from another machine, give --listen, --host and a password. It speaks plain
HTTP, so put it behind a proxy with TLS, or use an SSH tunnel instead.`,
		Example: `  rdelay ui
  rdelay ui --classpath app.jar --allow-changes
  rdelay ui --listen :9737 --host queues.example.com --ui-password-file password.txt`,
		ValidArgsFunction: a.completeQueues,
	}
	access.addTo(cmd)
	classpath.addTo(cmd)
	cmd.Flags().BoolVar(&options.AllowChanges, "allow-changes", false, "let viewers cancel, reschedule, release, purge and offer items, and pause workers")
	cmd.Flags().StringVar(&options.Title, "title", "", "the `text` that tells this Redis from others on each page (default its address)")
	cmd.Flags().BoolVar(&options.KeepOrder, "keep-order", false, "never sort a long order list, so that Java's peek and poll see offer order")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		a.started = true
		if err := access.check(); err != nil {
			return badInput("%w", err)
		}
		classes, err := classpath.open()
		if err != nil {
			return err
		}
		server, err := a.server.parseURL()
		if err != nil {
			return err
		}
		if len(names) > 0 {
			options.Queues = names
		}
		options.Title, options.CommandFlags = cmp.Or(options.Title, server.Host+server.Path), a.server.pastedFlags()
		options.Decoder, options.Encoder = jar.NewDecoder(classes), jar.NewEncoder(classes)

		site := &uiServer{app: a, access: &access, options: options}
		defer site.close()
		return unlessStopped(cmd.Context(), true, site.connectAndServe(cmd, names))
	}
	return cmd
}

// uiServer serves the inspector or, until Redis first answers, a page that says so.
type uiServer struct {
	app     *app
	access  *uiAccess
	options web.Options

	server  *http.Server // nil until it first has something to show
	failed  chan error
	handler atomic.Pointer[http.Handler]
}

// connectAndServe waits only for a Redis that is away. No wait mends a wrong password.
func (s *uiServer) connectAndServe(cmd *cobra.Command, names []string) error {
	serve := s.app.connected(func(ctx context.Context, client *rdelay.Client, _ []string) error {
		for _, name := range names {
			if _, err := admin.Open(client, name); err != nil {
				return err
			}
		}
		return s.inspect(ctx, client)
	})
	for {
		err := serve(cmd, names)
		if op, ok := errors.AsType[*net.OpError](err); !ok || op.Op != "dial" && !op.Timeout() || cmd.Context().Err() != nil {
			return err
		}
		cause := complaint(err)
		if s.server == nil {
			s.app.logger().Warn("waiting for Redis", "error", cause)
		}
		err = s.show(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Refresh", "2")
			http.Error(w, "Waiting for Redis: "+cause+"\n\nThis page keeps trying, and comes back by itself.", http.StatusServiceUnavailable)
		}))
		if err != nil || !backoff.Sleep(cmd.Context(), connectRetry) {
			return err
		}
	}
}

// inspect returns nil when ctx ends.
func (s *uiServer) inspect(ctx context.Context, client *rdelay.Client) error {
	s.options.Logger = s.app.logger()
	inspector := web.New(client, s.options)
	defer inspector.Close()
	defer s.close()
	if err := s.show(inspector); err != nil {
		return err
	}
	select {
	case err := <-s.failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// show sends all requests to a handler from now on. Its first call starts to listen.
func (s *uiServer) show(handler http.Handler) error {
	if s.handler.Store(&handler); s.server != nil {
		return nil
	}
	listener, err := net.ListenTCP("tcp", s.access.address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	current := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) })
	s.server, s.failed = &http.Server{
		Handler: s.access.guard(current), ReadHeaderTimeout: uiHeaderTimeout, IdleTimeout: uiIdleTimeout,
		ErrorLog: slog.NewLogLogger(s.app.logger().Handler(), slog.LevelError),
	}, make(chan error, 1)
	go func() { s.failed <- s.server.Serve(listener) }()

	address := s.access.url(listener.Addr())
	sentence := fmt.Sprintf("Open %s to see the queues. It is read-only, and Ctrl-C stops it.", address)
	if s.options.AllowChanges {
		sentence = fmt.Sprintf("Open %s to see and change the queues. Ctrl-C stops it.", address)
	}
	return report(s.app, map[string]string{"url": address}, sentence)
}

func (s *uiServer) close() {
	if s.server != nil {
		s.server.Close()
	}
}
