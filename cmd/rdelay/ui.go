package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat/jar"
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
name, every queue. It changes nothing without --allow-changes.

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

	serve := a.connected(func(ctx context.Context, client *rdelay.Client, names []string) error {
		for _, name := range names {
			if _, err := admin.Open(client, name); err != nil {
				return err
			}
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
		options.Title = cmp.Or(options.Title, server.Host+server.Path)
		options.Decoder, options.Encoder = jar.NewDecoder(classes), jar.NewEncoder(classes)
		return a.serveInspector(ctx, client, &access, options)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := access.check(); err != nil {
			return badInput("%w", err)
		}
		return serve(cmd, args)
	}
	return cmd
}

// serveInspector returns nil when ctx ends.
func (a *app) serveInspector(ctx context.Context, client *rdelay.Client, access *uiAccess, options web.Options) error {
	listener, err := net.ListenTCP("tcp", access.address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	options.Logger = a.logger()
	inspector := web.New(client, options)
	defer inspector.Close()
	server := &http.Server{
		Handler: access.guard(inspector), ReadHeaderTimeout: uiHeaderTimeout, IdleTimeout: uiIdleTimeout,
		ErrorLog: slog.NewLogLogger(options.Logger.Handler(), slog.LevelError),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()

	address := access.url(listener.Addr())
	sentence := fmt.Sprintf("Open %s to see the queues. It is read-only, and Ctrl-C stops it.", address)
	if options.AllowChanges {
		sentence = fmt.Sprintf("Open %s to see and change the queues. Ctrl-C stops it.", address)
	}
	if err := report(a, map[string]string{"url": address}, sentence); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
