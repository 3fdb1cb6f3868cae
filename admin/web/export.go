package web

import (
	"bufio"
	"io"
	"net/http"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// downloadExport sends the whole queue or, given a state, the items that a search picks.
func (in *Inspector) downloadExport(r *request) error {
	queue, err := in.open(r)
	if err != nil {
		return err
	}
	s, err := in.searchOf(r, queue)
	if err != nil {
		return err
	}
	file := &download{request: r, name: queue.Name() + time.Now().In(r.zone).Format("-20060102-150405")}
	buffer := bufio.NewWriterSize(file, 64<<10) // until it is full, an error can still be a page
	out := struct{ io.Writer }{buffer}          // an export would adopt a bare bufio.Writer, and flush it
	written := 0
	if !r.query.Has("state") && len(s.Conditions) == 0 {
		written, err = queue.Export(r.Context(), out, admin.ExportOptions{})
	} else {
		var selection *admin.Selection
		if selection, err = queue.Select(r.Context(), s.selector, admin.SelectOptions{Save: out}); err == nil {
			written = selection.Matched
		}
	}
	if err == nil {
		err = buffer.Flush()
	}
	log := in.logger(r, "export", queue).With("search", r.URL.RawQuery)
	if err == nil {
		log.Info("rdelay: inspector: export sent", "items", written)
	} else if file.begun {
		log.Warn("rdelay: inspector: export did not finish", "error", err)
		panic(http.ErrAbortHandler) // the browser then reports a failed download
	}
	return err
}

// download becomes one with its first byte, so that an earlier error can be a page.
type download struct {
	request *request
	name    string
	begun   bool
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.request.attach(d.name, ".jsonl")
	}
	return d.request.w.Write(data)
}
