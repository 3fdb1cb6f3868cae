package web

import "net/http"

// handler answers a request, or returns the error that becomes its page.
type handler func(*Inspector, *request) error

// route serves one last segment of the path.
type route struct {
	method  string
	changes bool
	serve   handler
}

var routes = map[string]route{
	"":        {http.MethodGet, false, (*Inspector).showQueues},
	"queue":   {http.MethodGet, false, (*Inspector).showQueueOrLastCounts},
	"item":    {http.MethodGet, false, handlerOf((*Inspector).open, (*Inspector).showItem)},
	"payload": {http.MethodGet, false, asDownload(handlerOf((*Inspector).open, (*Inspector).downloadPayload))},
	"export":  {http.MethodGet, false, asDownload(handlerOf((*Inspector).open, (*Inspector).downloadExport))},

	"health":     {http.MethodGet, false, (*Inspector).showHealth},
	"check":      {http.MethodPost, false, (*Inspector).restartCheckup},
	"stop-check": {http.MethodPost, false, (*Inspector).stopCheckup},

	"select":      {http.MethodPost, true, handlerOf((*Inspector).open, (*Inspector).selectItems)},
	"action":      {http.MethodGet, true, handlerOf((*Inspector).taskOf, (*Inspector).showTask)},
	"confirm":     {http.MethodPost, true, handlerOf((*Inspector).taskOf, (*Inspector).confirmTask)},
	"drop":        {http.MethodPost, true, handlerOf((*Inspector).taskOf, (*Inspector).dropTask)},
	"follow-up":   {http.MethodPost, true, handlerOf((*Inspector).taskOf, (*Inspector).followUp)},
	"stop":        {http.MethodPost, true, handlerOf((*Inspector).taskOf, (*Inspector).stopTask)},
	"pause":       {http.MethodPost, true, handlerOf((*Inspector).openNamed, (*Inspector).pause)},
	"resume":      {http.MethodPost, true, handlerOf((*Inspector).openNamed, (*Inspector).resume)},
	"register":    {http.MethodPost, true, handlerOf((*Inspector).open, (*Inspector).register)},
	"stop-repeat": {http.MethodPost, true, handlerOf((*Inspector).open, (*Inspector).stopRepeat)},
	"new":         {http.MethodGet, true, handlerOf((*Inspector).openNamed, (*Inspector).showOffer)},
	"offer":       {http.MethodPost, true, handlerOf((*Inspector).openNamed, (*Inspector).offer)},

	"inspector.css": {http.MethodGet, false, serveAsset},
	"inspector.js":  {http.MethodGet, false, serveAsset},
	"icon.svg":      {http.MethodGet, false, serveAsset},
}

// handlerOf gives serve the queue or the task that find reads from the request.
func handlerOf[T any](find func(*Inspector, *request) (T, error), serve func(*Inspector, *request, T) error) handler {
	return func(in *Inspector, r *request) error {
		found, err := find(in, r)
		if err != nil {
			return err
		}
		return serve(in, r, found)
	}
}

func (in *Inspector) dispatch(r *request) error {
	if to, lacks := r.withFinalSlash(); lacks {
		return r.redirect(to)
	}
	route, found := routes[r.page()]
	switch {
	case !found:
		return refuse(http.StatusNotFound, "No such page", "The inspector has no page at this address.")
	case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
		r.w.Header().Set("Allow", route.method)
		return refuse(http.StatusMethodNotAllowed, "Wrong method", "This address takes only %s requests. Nothing was changed.", route.method)
	case in.origins.Check(r.Request) != nil:
		return refuse(http.StatusForbidden, "Refused", "This request came from another site. Nothing was changed.")
	case route.changes && !in.options.AllowChanges:
		return refuse(http.StatusForbidden, "Read-only", "This inspector changes nothing. To allow changes, start it with --allow-changes, or set Options.AllowChanges.")
	}
	if err := r.parse(); err != nil {
		return err
	}
	return route.serve(in, r)
}
