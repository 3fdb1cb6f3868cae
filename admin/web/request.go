package web

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// The cookies that inspector.js sets.
const (
	zoneCookie  = "rdelay-zone"
	themeCookie = "rdelay-theme"
)

// refreshHeader marks the requests with which inspector.js updates an open page.
const refreshHeader = "Rdelay-Refresh"

// request is a request with its response.
type request struct {
	*http.Request

	w     http.ResponseWriter
	query url.Values
	zone  *time.Location // the viewer's
}

func newRequest(w http.ResponseWriter, r *http.Request) *request {
	req := &request{Request: r, w: w, zone: time.UTC}
	if zone, err := time.LoadLocation(req.cookie(zoneCookie)); err == nil {
		req.zone = zone
	}
	return req
}

func (r *request) cookie(name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// page returns the path's last segment.
func (r *request) page() string { return r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:] }

// parse refuses what net/http would drop in silence, since a dropped selector selects more.
func (r *request) parse() (err error) {
	if r.query, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return badRequest("The address is damaged: %v.", err)
	}
	for key, values := range r.query {
		if len(values) > 1 && key != "back" {
			return badRequest("The address gives %.40q more than once.", key)
		}
	}
	r.adoptSharedTimes()
	r.Body = http.MaxBytesReader(r.w, r.Body, maxFormBytes)
	err = r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "Too large", "A form may have %s. For a larger payload, use rdelay offer.", byteSize(maxFormBytes))
	}
	if err != nil {
		return badRequest("The form is damaged: %v.", err)
	}
	return nil
}

// name returns a parameter that went through escapeName.
func (r *request) name(key string) string {
	text := r.query.Get(key)
	if name, err := url.PathUnescape(text); err == nil {
		return name
	}
	return text // typed by hand, with a plain %
}

// number returns a parameter that counts something, or 0 if it is absent.
func (r *request) number(key string) (int, error) {
	text := r.query.Get(key)
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil && text != "" {
		return 0, badRequest("%s must be a whole number, not %.40q.", key, text)
	}
	return int(n), nil
}

// choice returns a parameter that is one of some words, or "" if it is absent.
func (r *request) choice(key string, words []string) (string, error) {
	text := r.query.Get(key)
	if text != "" && !slices.Contains(words, text) {
		return "", badRequest("%s must be one of %s, not %.40q.", key, strings.Join(words, ", "), text)
	}
	return text, nil
}

// cameFrom leads to the view of a queue, with its search and its page, from which the viewer
// came. It is in no item's link, so that those stay short enough to share.
func (r *request) cameFrom(queue *admin.Queue, otherwise link) link {
	view := r.query.Get("from")
	if referrer, err := url.Parse(r.Referer()); view == "" && err == nil && path.Base(referrer.Path) == "queue" {
		view = referrer.RawQuery
	}
	query, err := url.ParseQuery(view)
	if from := (&request{query: query}); err != nil || from.name("queue") != queue.Name() {
		return otherwise
	}
	return link{"queue", query}.With("done", "")
}

// redirect keeps the address relative, which [http.Redirect] would not.
func (r *request) redirect(to string) error {
	r.w.Header().Set("Location", to)
	r.w.WriteHeader(http.StatusSeeOther)
	return nil
}
