// Package web is the inspector: web pages that show every queue and its items, and can
// change them. "rdelay ui" serves it, and so can any Go program:
//
//	inspector := web.New(client, web.Options{Decoder: jar.NewDecoder(nil)})
//	defer inspector.Close()
//	mux.Handle("/queues/", requireLogin(inspector))
//
// It has no login of its own, and whoever reaches it can read every payload. It refuses
// cross-site changes, and loads nothing from another host.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
)

const maxFormBytes = 4 << 20

var securityPolicy = "default-src 'none'; script-src 'self' " + hashSource(slashScript) + "; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options configures an [Inspector]. The zero value shows every queue, and changes nothing.
type Options struct {
	// AllowChanges adds the actions: cancel, reschedule, release, send back, purge,
	// pause, resume, offer and stop a repeat.
	AllowChanges bool

	// Queues are the only queues that can be seen or changed. If it is nil, the inspector
	// scans Redis for queues, and shows no list that is not one. An empty list that is
	// not nil allows none.
	Queues []string

	// Decoder reads payloads, and Encoder writes those that are offered. Package
	// compat/jar has both, for all of Redisson's codecs. Without them a payload is shown
	// as text or bytes, and offered as text.
	Decoder compat.Decoder
	Encoder compat.Encoder

	// Title says on every page which Redis this is, such as "production".
	Title string

	// CommandFlags go into each rdelay command that a page gives as a cure, so that it reaches
	// this Redis when it is pasted, as in "--url redis://cache:6379". Every viewer sees them.
	CommandFlags string

	// Logger records each change and each export. Nil is [slog.Default].
	Logger *slog.Logger

	// User names whoever sent a request, for the log. If nil, the name is that of HTTP
	// basic authentication.
	User func(*http.Request) string

	// KeepOrder is [admin.ActionOptions.KeepOrder] for every action.
	KeepOrder bool
}

// Inspector is an [http.Handler]. Its links are relative, so it works under any path,
// with or without [http.StripPrefix].
//
// An action that awaits confirmation or is running lives in this value. If several
// processes serve one address, send each viewer to the same one.
type Inspector struct {
	client  *rdelay.Client
	options Options
	origins http.CrossOriginProtection

	watcher      *admin.Watcher
	lastOverview atomic.Pointer[overview] // that was read with no error

	background *background
	directory  *directory
	depths     depths
	tasks      tasks
	checkups   checkups

	overviews   cache[struct{}, *overview]
	summaries   cache[summaryKey, summary]
	listings    cache[string, listing]
	repeats     cache[repeatsKey, repeatListing]
	items       cache[string, sighting]
	errorGroups cache[errorGroupsKey, errorGroups]
}

// New returns an inspector of the client's queues, which must be closed.
//
// For its charts, rates and findings it counts the queues' items every 10 seconds, until no
// page has been asked for in an hour.
func New(client *rdelay.Client, options Options) *Inspector {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	options.Queues = slices.Clone(options.Queues) // it keeps nil and empty apart
	slices.Sort(options.Queues)
	options.Queues = slices.Compact(options.Queues)
	in := &Inspector{client: client, options: options, watcher: admin.NewWatcher(client), background: newBackground()}
	in.directory = &directory{client: client, only: options.Queues, background: in.background, lastSeen: map[string]time.Time{}}
	in.depths.noteViewer()
	in.background.start(in.maintain)
	return in
}

// maintain samples the depths, and frees what is no longer shown.
func (in *Inspector) maintain(ctx context.Context) {
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	for {
		if time.Since(time.Unix(in.depths.lastViewer.Load(), 0)) < maxIdle {
			_, _ = in.readOverview(ctx) // it records the depths, and a page reports any error
		}
		in.depths.forgetOld(time.Now())
		in.tasks.forgetOld(time.Now())
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Close stops the inspector's background work, and waits for it. An action that is running
// stops after its current step, and logs how far it came. The client stays open.
func (in *Inspector) Close() error {
	in.background.close()
	return nil
}

// ServeHTTP implements [http.Handler].
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	in.depths.noteViewer()
	req := newRequest(w, r)
	if err := in.dispatch(req); err != nil {
		in.showError(req, err)
	}
}
