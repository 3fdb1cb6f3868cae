package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
)

func Example() {
	ctx := context.Background()
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()
	client := rdelay.NewClient(rdb)
	defer client.Close()

	orders, err := delayed.Open(ctx, client, "orders", kryo.New[string]())
	if err != nil {
		panic(err)
	}
	if _, err := orders.Offer(ctx, "order-42", 30*time.Minute); err != nil {
		panic(err)
	}

	inspector := web.New(client, web.Options{Decoder: jar.NewDecoder(nil)})
	defer inspector.Close()
	mux := http.NewServeMux()
	mux.Handle("/admin/queues/", inspector) // put your own login around it

	page := httptest.NewRecorder()
	mux.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/admin/queues/queue?queue=orders", nil))
	fmt.Println(page.Code, strings.Contains(page.Body.String(), "order-42"))
	// Output: 200 true
}
