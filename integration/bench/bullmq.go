package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/buildcache"
)

const nodeDir = "bullmq"

// installBullMQ returns a directory with the packages that the lock file pins.
func installBullMQ() (string, error) {
	return buildcache.Dir("node", "bullmq", []string{filepath.Join(nodeDir, "package-lock.json")}, func(out string) error {
		if err := os.CopyFS(out, os.DirFS(nodeDir)); err != nil {
			return err
		}
		npm := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		npm.Dir = out
		if output, err := npm.CombinedOutput(); err != nil {
			return fmt.Errorf("installing BullMQ needs Node.js and npm, which test.sh installs: %w\n%s", err, output)
		}
		return nil
	})
}

// startNode starts the one Node.js that serves every trial, and gives its compiler each
// path that the scenarios take.
func (b *bench) startNode(ctx context.Context, lifetime *cleanups) error {
	packages, err := installBullMQ()
	if err != nil {
		return err
	}
	node := exec.Command("node", filepath.Join(nodeDir, "peer.js"))
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+filepath.Join(packages, "node_modules")), os.Stderr
	in, errIn := node.StdinPipe()
	out, errOut := node.StdoutPipe()
	if err := errors.Join(errIn, errOut, node.Start()); err != nil {
		return err
	}
	lifetime.Cleanup(func() { _, _ = node.Process.Kill(), node.Wait() })
	b.node = &bullSession{json.NewEncoder(in), json.NewDecoder(out)}

	reply, err := b.node.ask(nodeRequest{Op: "version"})
	if err != nil {
		return err
	}
	b.setup.BullMQ = reply.Version
	_, err = b.try(ctx, bullMQ, orders{pending: 20_000, callers: 64, window: time.Second}.pay)
	return err
}

// bullSession drives bullmq/peer.js, with one line of JSON each way.
type bullSession struct {
	requests *json.Encoder
	replies  *json.Decoder
}

// nodeRequest and nodeReply have their times in milliseconds.
type nodeRequest struct {
	Op         string `json:"op"`
	Address    string `json:"address,omitempty"`
	Queue      string `json:"queue,omitempty"`
	Count      int    `json:"count"`
	LeastDelay int64  `json:"leastDelay"`
	MostDelay  int64  `json:"mostDelay"`
	PerSecond  int    `json:"perSecond"`
	Callers    int    `json:"callers"`
	Window     int64  `json:"window"`
}

type nodeReply struct {
	Error, Version  string
	Offered         int
	Gone            []int        // the serials that were cancelled or handled
	Cancels, Offers [][2]float64 // when each was to start, and how long it took from then
	Elapsed         float64
}

func fromMillis(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func (s *bullSession) ask(request nodeRequest) (reply nodeReply, err error) {
	if err = s.requests.Encode(request); err == nil {
		err = s.replies.Decode(&reply)
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

func (s *bullSession) connect(address string) error {
	_, err := s.ask(nodeRequest{Op: "connect", Address: address, Queue: queueName})
	return err
}

// open has nothing to do: in BullMQ it is the workers that move due jobs.
func (s *bullSession) open(context.Context) error { return nil }

// run does a job of keyed offers at full speed, or of acknowledging handlers.
func (s *bullSession) run(_ context.Context, j job) (trace, error) {
	request := nodeRequest{Op: "work", Count: j.firstSerial, Callers: j.consumers}
	if j.producers > 0 {
		request = nodeRequest{Op: "offer", Count: j.firstSerial, Callers: j.producers, Window: j.offerFor.Milliseconds(), MostDelay: j.delays[0].Milliseconds()}
	}
	reply, err := s.ask(request)
	t := trace{offered: reply.Offered, elapsed: fromMillis(reply.Elapsed)}
	for _, serial := range reply.Gone {
		t.arrivals = append(t.arrivals, arrival{item: item{serial: serial}})
	}
	return t, err
}

func (o orders) request(op string) nodeRequest {
	least, most := o.delays()
	return nodeRequest{
		Op: op, Count: o.pending, LeastDelay: least.Milliseconds(), MostDelay: most.Milliseconds(),
		PerSecond: o.perSecond, Callers: o.callers, Window: (o.settle + o.window).Milliseconds(),
	}
}

func (s *bullSession) pay(o orders) (payments, error) {
	reply, err := s.ask(o.request("pay"))
	responses := func(pairs [][2]float64) (all []response) {
		for _, pair := range pairs {
			all = append(all, response{fromMillis(pair[0]), fromMillis(pair[1])})
		}
		return all
	}
	return payments{
		offered: reply.Offered, cancelled: reply.Gone, elapsed: fromMillis(reply.Elapsed),
		cancels: responses(reply.Cancels), offers: responses(reply.Offers),
	}, err
}

func (s *bullSession) close() error {
	_, err := s.ask(nodeRequest{Op: "close"})
	return err
}

// bullPending returns the serials of the jobs that BullMQ has delayed.
func bullPending(ctx context.Context, rdb *redis.Client) ([]int, error) {
	ids, err := rdb.ZRange(ctx, "bull:"+queueName+":delayed", 0, -1).Result()
	serials := make([]int, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		serials[i], err = strconv.Atoi(strings.TrimPrefix(ids[i], keyPrefix))
	}
	return serials, err
}
