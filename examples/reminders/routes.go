package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/rdelay/rdelay"
)

const maxBodySize = 16 << 10

var errNotWaiting = errors.New("no such reminder is waiting")

func routes(service *Service) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("PUT /tenants/{tenant}/reminders/{id}", handler(func(r *http.Request) error {
		var body struct {
			Reminder
			At      time.Time `json:"at"`
			DailyAt *int      `json:"dailyAt"` // an hour
		}
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return fmt.Errorf("%w: %w", ErrBadReminder, err)
		}
		body.ID = r.PathValue("id")
		switch {
		case body.At.IsZero() == (body.DailyAt == nil):
			return fmt.Errorf(`%w: it needs either "at" or "dailyAt"`, ErrBadReminder)
		case body.DailyAt != nil:
			return service.ScheduleDaily(r.Context(), r.PathValue("tenant"), body.Reminder, *body.DailyAt)
		default:
			return service.Schedule(r.Context(), r.PathValue("tenant"), body.Reminder, body.At)
		}
	}))
	mux.Handle("DELETE /tenants/{tenant}/reminders/{id}", handler(func(r *http.Request) error {
		found, err := service.Withdraw(r.Context(), r.PathValue("tenant"), r.PathValue("id"))
		if err == nil && !found {
			return errNotWaiting
		}
		return err
	}))
	return http.MaxBytesHandler(mux, maxBodySize)
}

type handler func(*http.Request) error

func (handle handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch err := handle(r); {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	case errors.Is(err, ErrBadReminder), errors.Is(err, rdelay.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, errNotWaiting):
		http.Error(w, err.Error(), http.StatusNotFound)
	default:
		slog.Error("request failed", "path", r.URL.Path, "error", err)
		http.Error(w, "internal error", http.StatusInternalServerError)
	}
}
