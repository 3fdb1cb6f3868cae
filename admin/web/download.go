package web

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// maxHeldFile is the size up to which a file is sent from memory. A larger one is written twice.
const maxHeldFile = 1 << 20

// downloadPage says why no file came.
type downloadPage struct {
	Cause       *pageError
	Back, Again link
	Button      string // that leads to Again
}

// asDownload shows a failure on a page that does not refresh by itself, as the error
// page does. Each refresh would read the whole file, and the viewer would never get it.
func asDownload(serve handler) handler {
	return func(in *Inspector, r *request) error {
		err := serve(in, r)
		if err == nil {
			return nil
		}
		p := downloadPage{Cause: explain(err)}
		if p.Cause.status >= http.StatusInternalServerError {
			p.Again, p.Button = link{r.page(), r.query}, "Try again"
		}
		return in.renderDownload(r, p)
	}
}

func (in *Inspector) renderDownload(r *request, p downloadPage) error {
	if p.Back = (link{"queue", r.query}).With("format", "", "unreadable", ""); p.Back.Get("queue") == "" {
		p.Back = link{}
	}
	return in.render(r, page{template: "download", status: p.Cause.status, Title: p.Cause.Title, Content: p})
}

// downloadExport sends the whole queue or, given a state, the items that a search picks.
func (in *Inspector) downloadExport(r *request, queue *admin.Queue) error {
	s, invalid := in.searchOf(r, queue)
	format, badFormat := r.choice("format", []string{"jsonl", "csv"})
	unreadable, badChoice := r.choice("unreadable", []string{"skip"})
	if err := cmp.Or(invalid, badFormat, badChoice); err != nil {
		return err
	}
	file := &download{request: r, name: queue.Name() + time.Now().In(r.zone).Format("-20060102-150405"), extension: "." + cmp.Or(format, "jsonl")}
	log := in.logger(r, "export", queue).With("search", r.URL.RawQuery)
	whole := !r.query.Has("state") && len(s.Conditions) == 0
	if whole {
		s.selector.States = admin.States()
	}

	var tally admin.Tally
	var err error
	if whole && format != "csv" {
		err = file.stream(func(w io.Writer) (err error) {
			tally.Matched, err = queue.Export(r.Context(), w, admin.ExportOptions{})
			return err
		})
	} else {
		write := func(w io.Writer) (admin.Tally, error) { return writeMatches(r, w, queue, s.selector, format) }
		// Only the end of a search shows what it left out, and a download that has begun can say nothing.
		var held heldFile
		if tally, err = write(&held); err != nil {
			return err
		}
		if tally.Unreadable > 0 && unreadable == "" {
			return in.renderDownload(r, askAboutUnreadable(r, tally))
		}
		if tally.Unreadable > 0 {
			file.name += fmt.Sprintf("-without-%d-unreadable", tally.Unreadable)
		}
		err = file.stream(func(w io.Writer) (err error) {
			if !held.overflowed {
				_, err = held.buffer.WriteTo(w)
			} else if tally, err = write(w); err == nil && tally.Unreadable > 0 && unreadable == "" {
				err = tally.Cause // it has arrived since
			}
			return err
		})
	}
	if err == nil {
		log.Info("rdelay: inspector: export sent", "items", tally.Matched, "unreadable", tally.Unreadable)
	} else if file.begun {
		log.Warn("rdelay: inspector: export did not finish", "error", err)
		panic(http.ErrAbortHandler) // the browser then reports a failed download
	}
	return err
}

func writeMatches(r *request, w io.Writer, queue *admin.Queue, selector admin.Selector, format string) (tally admin.Tally, err error) {
	if format == "csv" {
		out := frontend.NewCSV(w, selector, r.zone)
		held, _ := w.(*heldFile)
		tally, err = queue.Search(r.Context(), selector, nil, func(item admin.Item) bool {
			return held != nil && held.overflowed || out.Write(item) == nil // a row that nobody gets is not worth decoding
		})
		err = cmp.Or(out.Flush(), err)
	} else {
		var selection *admin.Selection
		if selection, err = queue.Select(r.Context(), selector, admin.SelectOptions{Save: w}); err == nil {
			tally = selection.Tally
		}
	}
	if misspelt := tally.Misspelt(); err == nil && misspelt != nil {
		err = badRequest("%v", misspelt)
	}
	return tally, err
}

func askAboutUnreadable(r *request, tally admin.Tally) downloadPage {
	p := downloadPage{Cause: &pageError{
		status: http.StatusConflict, Title: frontend.Count(tally.Unreadable, "item") + " could not be read",
		Message: "The first: " + frontend.Shorten(messageOf(tally.Cause), 500),
		Advice:  "Such an item may match, but would not be in the file. The queue's Back up has every item.",
	}}
	if tally.Matched > 0 {
		p.Again, p.Button = link{r.page(), r.query}.With("unreadable", "skip"), "Download only "+frontend.Count(tally.Matched, "matching item")
	}
	return p
}

// heldFile keeps what is written to it, unless that is too much.
type heldFile struct {
	buffer     bytes.Buffer
	overflowed bool
}

func (h *heldFile) Write(data []byte) (int, error) {
	if h.overflowed = h.overflowed || h.buffer.Len()+len(data) > maxHeldFile; h.overflowed {
		h.buffer = bytes.Buffer{}
		return len(data), nil
	}
	return h.buffer.Write(data)
}

// download becomes one with its first byte, so that an earlier error can be a page.
type download struct {
	request         *request
	name, extension string
	begun           bool
}

func (d *download) stream(write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(d, 64<<10)
	if err := write(struct{ io.Writer }{buffer}); err != nil { // an export would adopt a bare bufio.Writer, and flush it
		return err
	}
	return buffer.Flush()
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.request.attach(d.name, d.extension)
	}
	return d.request.w.Write(data)
}

var unsafeInFileName = regexp.MustCompile(`[^-0-9A-Za-z]`)

// attach makes the response a download.
func (r *request) attach(name, extension string) {
	r.w.Header().Set("Content-Type", "application/octet-stream")
	r.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%.100s%s"`, unsafeInFileName.ReplaceAllString(name, "_"), extension))
}
