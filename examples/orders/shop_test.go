package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed/delayedtest"
)

func TestUnpaidOrdersCloseOnceThoughRedisLosesThem(t *testing.T) {
	ctx := t.Context()
	server := delayedtest.NewServer(t)
	shop := newShop(t, server.Client(), 30*time.Minute)
	shop.now = server.Now

	first := placeOrders(t, shop, "first", 12)
	server.Advance(15 * time.Minute)
	second := placeOrders(t, shop, "second", 12)
	server.Advance(0) // it relays what has been committed
	if pending, err := shop.timeouts.Len(ctx); pending != 16 {
		t.Fatalf("got %d timeouts (%v), want one for each of the 16 unpaid orders", pending, err)
	}
	work(t, shop.Run)

	server.Advance(15 * time.Minute)
	server.WaitIdle(queueName)
	checkSettled(t, shop, first)

	check(t, server.Redis().FlushAll(ctx).Err())
	server.Advance(15 * time.Minute)
	server.WaitIdle(queueName)
	checkSettled(t, shop, second)

	// Delivery is at least once, so a timeout can come again, and for a paid order.
	for id := range first {
		check(t, shop.timeouts.Ready().Put(ctx, id))
	}
	server.WaitIdle(queueName)
	checkSettled(t, shop, first)
}

func TestRoutes(t *testing.T) {
	server := delayedtest.NewServer(t)
	shop := newShop(t, server.Client(), time.Minute)
	shop.now = server.Now
	expect := func(method, path string, code int, text string) {
		t.Helper()
		reply := httptest.NewRecorder()
		routes(shop).ServeHTTP(reply, httptest.NewRequest(method, path, nil))
		if reply.Code != code || !strings.Contains(reply.Body.String(), text) {
			t.Errorf("%s %s: got %d %s, want %d with %s", method, path, reply.Code, reply.Body, code, text)
		}
	}
	expect("PUT", "/orders/1", http.StatusOK, `"unpaid"`)
	expect("PUT", "/orders/2", http.StatusOK, `"unpaid"`)
	expect("POST", "/orders/1/payment", http.StatusOK, `"paid"`)
	expect("PUT", "/orders/1", http.StatusOK, `"paid"`)
	expect("POST", "/orders/3/payment", http.StatusNotFound, "no such order")
	expect("PUT", "/orders/"+strings.Repeat("9", maxIDSize+1), http.StatusBadRequest, "64 bytes")

	work(t, shop.Run)
	server.Advance(time.Minute)
	server.WaitIdle(queueName)
	expect("GET", "/orders/2", http.StatusOK, `"closed"`)
	expect("POST", "/orders/2/payment", http.StatusConflict, "has closed")
}

func newShop(t *testing.T, client *rdelay.Client, timeToPay time.Duration) *Shop {
	store, err := OpenStore(t.Context(), filepath.Join(t.TempDir(), "orders.db"))
	check(t, err)
	t.Cleanup(func() { store.Close() })
	shop, err := NewShop(t.Context(), store, client, timeToPay)
	check(t, err)
	return shop
}

// work runs a loop until the test ends.
func work(t *testing.T, loop func(context.Context) error) {
	done := make(chan error)
	go func() { done <- loop(t.Context()) }()
	t.Cleanup(func() { check(t, <-done) })
}

// placeOrders pays for every third order, and returns how each should end.
func placeOrders(t *testing.T, shop *Shop, prefix string, n int) map[string]Status {
	want := map[string]Status{}
	for i := range n {
		id := fmt.Sprint(prefix, "-", i)
		_, err := shop.Place(t.Context(), id)
		check(t, err)
		want[id] = Closed
		if i%3 == 0 {
			_, err := shop.Pay(t.Context(), id)
			check(t, err)
			want[id] = Paid
		}
	}
	return want
}

func checkSettled(t *testing.T, shop *Shop, want map[string]Status) {
	t.Helper()
	for id, status := range want {
		order, err := shop.store.Get(t.Context(), id)
		check(t, err)
		var events Status
		check(t, shop.store.db.QueryRow(`SELECT coalesce(group_concat(status), '') FROM events WHERE order_id = ?`, id).Scan(&events))
		if order.Status != status || events != status {
			t.Errorf("order %s is %s with the events %q, want %s once", id, order.Status, events, status)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
