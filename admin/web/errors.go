package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
)

// pageError is an error as a page tells it.
type pageError struct {
	status         int
	Title, Message string
	Advice         string
	Retries        bool // the page asks again by itself
}

func (e *pageError) Error() string { return e.Message }

func refuse(status int, title, format string, args ...any) error {
	return &pageError{status: status, Title: title, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, "That cannot be used", format, args...)
}

func explain(err error) *pageError {
	if e, ok := errors.AsType[*pageError](err); ok {
		return e
	}
	e := &pageError{Message: messageOf(err)}
	_, fromRedis := errors.AsType[redis.Error](err)
	switch {
	case errors.Is(err, rdelay.ErrInvalid), errors.Is(err, rdelay.ErrTooLarge), errors.Is(err, rdelay.ErrDuplicate):
		e.status, e.Title = http.StatusBadRequest, "That cannot be used"
	case errors.Is(err, rdelay.ErrOutcomeUnknown):
		e.status, e.Title, e.Advice = http.StatusBadGateway, "Redis did not answer", "The change may have been made. Look at the queue before you try again."
	case errors.Is(err, rdelay.ErrWrongType):
		e.status, e.Title, e.Advice = http.StatusConflict, "A key is of the wrong type", "Find out what wrote that key, and rename or delete it."
	case fromRedis, errors.Is(err, rdelay.ErrOutOfMemory):
		e.status, e.Title, e.Advice = http.StatusBadGateway, "Redis refused", "The Health page may say what to do."
	default:
		e.status, e.Title = http.StatusServiceUnavailable, "Redis cannot be reached"
	}
	return e
}

// messageOf leaves out the queue and the operation, which the page shows anyway.
func messageOf(err error) string {
	if e, ok := errors.AsType[*rdelay.Error](err); ok {
		err = e.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer came in time"
	}
	return strings.TrimPrefix(strings.TrimPrefix(err.Error(), "rdelay: "), rdelay.ErrInvalid.Error()+": ")
}

func (in *Inspector) showError(r *request, err error) {
	e := explain(err)
	p := page{template: "error", status: e.status, Title: e.Title, Content: e}
	if r.Method == http.MethodGet && e.status >= http.StatusInternalServerError {
		p.Screen, p.Refresh, e.Retries = "down", link{r.page(), r.query}.String(), true
	}
	_ = in.render(r, p) // there is no other way left to tell
}
