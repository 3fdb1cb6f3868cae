package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

// startJVM starts the one JVM that serves every trial, with a heap that never
// needs to grow, and gives its compiler each path that the scenarios take.
func (b *bench) startJVM(ctx context.Context, lifetime *cleanups) error {
	program := javapeer.Compile(lifetime, javapeer.Redisson4_8, "java")
	b.jvm = program.Start(lifetime, "BenchPeer", javapeer.WithJVMFlags("-Xms1g"), javapeer.WithTimeout(patience))
	java, err := b.jvm.Ask(`{"op":"version"}`)
	if err != nil {
		return err
	}
	b.setup.Redisson = fmt.Sprintf("%s on Java %s", javapeer.Redisson4_8, strings.Trim(java, `"`))
	for _, warmUp := range []work{offering(64, 4*time.Second), consuming(false), draining(100_000, inOfferOrder), churning} {
		if _, err := b.try(ctx, redisson, warmUp); err != nil {
			return fmt.Errorf("warming Redisson up: %w", err)
		}
	}
	return nil
}

// redissonSession drives BenchPeer.java, with one line of JSON each way.
type redissonSession struct{ jvm *javapeer.Process }

type javaRequest struct {
	Op             string  `json:"op"`
	Address        string  `json:"address,omitempty"`
	Queue          string  `json:"queue,omitempty"`
	Producers      int     `json:"producers"`
	Offers         int     `json:"offers"`
	OfferForNanos  int64   `json:"offerForNanos"`
	IntervalNanos  int64   `json:"intervalNanos"`
	DelaysInMillis []int64 `json:"delaysInMillis,omitempty"`
	FirstSerial    int     `json:"firstSerial"`
	Consumers      int     `json:"consumers"`
}

type javaReply struct {
	Offered      int
	ElapsedNanos int64
	Arrivals     [][3]int64 // serial, due time and arrival, in Unix microseconds
}

func (s redissonSession) ask(request javaRequest) (reply javaReply, err error) {
	line, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	answer, err := s.jvm.Ask(string(line))
	if err == nil {
		err = json.Unmarshal([]byte(answer), &reply)
	}
	return reply, err
}

func (s redissonSession) connect(address string) error {
	_, err := s.ask(javaRequest{Op: "connect", Address: address})
	return err
}

func (s redissonSession) open(context.Context) error {
	_, err := s.ask(javaRequest{Op: "open", Queue: queueName})
	return err
}

func (s redissonSession) run(_ context.Context, j job) (trace, error) {
	request := javaRequest{
		Op: "run", Producers: j.producers, Offers: j.offers, FirstSerial: j.firstSerial, Consumers: j.consumers,
		OfferForNanos: j.offerFor.Nanoseconds(), IntervalNanos: j.interval.Nanoseconds(),
	}
	for _, delay := range j.delays {
		request.DelaysInMillis = append(request.DelaysInMillis, delay.Milliseconds())
	}
	reply, err := s.ask(request)
	t := trace{offered: reply.Offered, elapsed: time.Duration(reply.ElapsedNanos)}
	for _, a := range reply.Arrivals {
		t.arrivals = append(t.arrivals, arrival{item{int(a[0]), time.UnixMicro(a[1])}, time.UnixMicro(a[2])})
	}
	return t, err
}

func (s redissonSession) close() error {
	_, err := s.ask(javaRequest{Op: "close"})
	return err
}
