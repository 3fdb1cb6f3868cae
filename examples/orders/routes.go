package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
)

func routes(shop *Shop) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("PUT /orders/{id}", orderHandler(shop.Place))
	mux.Handle("POST /orders/{id}/payment", orderHandler(shop.Pay))
	mux.Handle("GET /orders/{id}", orderHandler(shop.store.Get))
	return mux
}

type orderHandler func(ctx context.Context, id string) (Order, error)

func (handle orderHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	order, err := handle(r.Context(), r.PathValue("id"))
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(order) // it fails only if the caller has gone
	case errors.Is(err, ErrBadID):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, ErrNoOrder):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, ErrTooLate):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		slog.Error("request failed", "path", r.URL.Path, "error", err)
		http.Error(w, "internal error", http.StatusInternalServerError)
	}
}
