package prom_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/prom"
)

func Example() {
	server, err := miniredis.Run() // in place of a real server
	if err != nil {
		panic(err)
	}
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()

	metrics, registry := prom.New(), prometheus.NewRegistry()
	registry.MustRegister(metrics)
	client := rdelay.NewClient(rdb, rdelay.WithObserver(metrics))
	defer client.Close()

	ctx := context.Background()
	orders, err := delayed.Open(ctx, client, "orders", compat.String())
	if err != nil {
		panic(err)
	}
	if _, err := orders.Offer(ctx, "order-42", 30*time.Minute); err != nil {
		panic(err)
	}

	scrape := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(scrape, httptest.NewRequest("GET", "/metrics", nil))
	for line := range strings.Lines(scrape.Body.String()) {
		if strings.HasPrefix(line, "rdelay_offers_total") {
			fmt.Print(line)
		}
	}
	// Output:
	// rdelay_offers_total{queue="orders",result="duplicate"} 0
	// rdelay_offers_total{queue="orders",result="failed"} 0
	// rdelay_offers_total{queue="orders",result="stored"} 1
}
