package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

// farRoundTrip is that between two regions.
const farRoundTrip = 30 * time.Millisecond

// throughProxy puts a proxy between rdelay and Redis. The benchmark's own client stays near.
func (t *trial) throughProxy() *faultproxy.Proxy {
	proxy := faultproxy.Start(t.lifetime, t.server.Addr())
	rdb := redis.NewClient(&redis.Options{Addr: proxy.Addr()})
	t.lifetime.Cleanup(func() { rdb.Close() })
	t.reconnect(rdb)
	return proxy
}

func (t *trial) reconnect(rdb redis.UniversalClient) {
	t.rdelay().client.Close()
	t.rdelay().client = rdelay.NewClient(rdb)
}

// workingFromAfar runs a worker of 8 on a client that also has 1,000 idle queues open.
func workingFromAfar(ctx context.Context, t *trial) error {
	proxy := t.throughProxy()
	if _, err := openQueues(ctx, t.rdelay().client, t.shrink.count(1000)); err != nil {
		return err
	}
	if err := t.preloadReady(ctx, t.shrink.count(5000)); err != nil {
		return err
	}
	proxy.SetLatency(t.shrink.time(farRoundTrip))
	return t.workFor(ctx, 8, 5*time.Second)
}

// sortingFromAfar counts every item, also those that wait for the first sort.
func sortingFromAfar(ctx context.Context, t *trial) error {
	t.throughProxy().SetLatency(t.shrink.time(farRoundTrip))
	window := t.shrink.time(9 * time.Second)
	j, err := t.prepareSteady(ctx, t.shrink.count(1_000_000), window)
	if err != nil {
		return err
	}
	j.producers, j.consumers = 64, 64 // one caller makes only 33 round trips a second
	return t.timeArrivals(ctx, j, 0, window)
}

// idlingUnderSentinel counts the connections that the master and the sentinels accept
// while a worker waits for items.
func idlingUnderSentinel(ctx context.Context, t *trial) error {
	group := redisserver.StartSentinel(t.lifetime)
	t.reconnect(group.Client())
	t.rdb = roomyClient(group.Master(), t.lifetime)
	servers := []*redis.Client{t.rdb}
	for _, sentinel := range group.Sentinels() {
		servers = append(servers, roomyClient(sentinel, t.lifetime))
	}
	accepted := func() (total int, err error) {
		for _, server := range servers {
			info := server.InfoMap(ctx, "stats")
			n, parseErr := strconv.Atoi(info.Item("Stats", "total_connections_received"))
			total, err = total+n, errors.Join(err, info.Err(), parseErr)
		}
		return total, err
	}
	if err := t.session.open(ctx); err != nil {
		return err
	}
	_, err := t.whileWaiting(ctx, job{consumers: 8, acknowledge: true}, func() error {
		time.Sleep(t.shrink.time(2 * time.Second)) // the pools fill
		before, errBefore := accepted()
		time.Sleep(t.shrink.time(8 * time.Second))
		after, errAfter := accepted()
		t.readings[newConnections] = reading{Value: float64(after - before)}
		return errors.Join(errBefore, errAfter)
	})
	return err
}
