package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/frontend"
)

//go:embed templates assets
var files embed.FS

// templates has each page, with the layout and the shared parts.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"visible": visible, "lines": visibleLines, "number": frontend.Number, "count": frontend.Count, "size": byteSize, "duration": duration,
		"sentence": sentence, "perMinute": perMinute,
		"asset": assetLink, "queueLink": queueLink, "slashScript": func() template.JS { return slashScript },
		"inDoubt": frontend.InDoubt, "stillReady": frontend.StillReady, "atOnce": frontend.AtOnce, "usage": usage,
	}).ParseFS(files, "templates/layout.html", "templates/parts.html", "templates/errors.html", "templates/findings.html"))
	pages := map[string]*template.Template{}
	for _, name := range []string{"queues", "queue", "last-counts", "download", "item", "action", "offer", "health", "error"} {
		pages[name] = template.Must(template.Must(shared.Clone()).ParseFS(files, "templates/"+name+".html"))
	}
	return pages
})

// page is what the layout needs.
type page struct {
	template string
	status   int // if not 200

	Title   string
	Content any    // for the page's own template
	Outage  string // why the content is not up to date

	// Refresh is the address from which inspector.js updates the parts marked data-live.
	// If the answer has another Screen, it loads the page again.
	Refresh string
	Screen  string
	Busy    bool          // it shows progress, so it refreshes sooner
	every   time.Duration // between refreshes, if not the usual
}

// notices has what a page says after a redirect. The address holds only the key, so a
// link cannot put words on the page.
var notices = map[string]string{
	"paused":         "Paused. Workers finish the items that they have, and claim no more. Java consumers and Take are not paused.",
	"resumed":        "Resumed. Workers claim items again.",
	"offered":        "The item was offered.",
	"repeat-stopped": "The repeat was stopped, and its pending occurrences were cancelled.",
	"repeat-gone":    "That repeat had already been stopped.",
}

func (in *Inspector) render(r *request, p page) error {
	p.Screen = cmp.Or(p.Screen, p.template)
	interval := cmp.Or(p.every, refreshInterval)
	if p.Busy {
		interval /= 4
	}
	var body bytes.Buffer
	err := templates()[p.template].Execute(&body, struct {
		page

		Section, Site, Notice, Theme, Zone string
		ReadOnly, FirstPage                bool
		Interval                           int64
		Problems                           verdict
	}{
		p, p.template, in.options.Title, notices[r.query.Get("done")], r.cookie(themeCookie), r.zone.String(),
		!in.options.AllowChanges, r.page() == "", interval.Milliseconds(), in.problems(),
	})
	if err != nil {
		return refuse(http.StatusInternalServerError, "The page cannot be shown", "%v", err)
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = body.WriteTo(r.w) // it fails only if the viewer has left
	return nil
}

// assetVersion changes with any asset, so that browsers may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "assets/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func assetLink(name string) link { return link{page: name}.With("v", assetVersion()) }

func serveAsset(_ *Inspector, r *request) error {
	r.w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	http.ServeFileFS(r.w, r.Request, files, "assets/"+r.page())
	return nil
}
