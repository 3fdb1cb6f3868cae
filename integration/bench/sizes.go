package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const mebibyte = 1 << 20

// mixingSizes takes items of 64 bytes to 1 MiB through their whole life, twice: in offer
// order to Drain, and in the opposite order to a worker.
func mixingSizes(ctx context.Context, t *trial) error {
	// Large items after small ones defeat any guess from the sizes seen so far.
	var sizes []int
	largest := t.shrink.count(mebibyte)
	for _, small := range []int{9, 1000} {
		sizes = slices.Concat(sizes, slices.Repeat([]int{payloadSize}, small), slices.Repeat([]int{largest}, 64))
	}
	for range 200 {
		sizes = append(sizes, int(payloadSize*math.Pow(float64(largest)/payloadSize, t.random.Float64())))
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		if err := t.rdelay().queue.Close(); err != nil { // nothing moves until all are stored
			return err
		}
		for _, reversed := range []bool{false, true} {
			if err := t.storeSizes(ctx, sizes, reversed); err != nil {
				return err
			}
			if err := t.deliverAll(ctx, reversed); err != nil {
				return err
			}
		}
		return nil
	})
}

// storeSizes offers overdue items, lists them, and cancels a few by ID and by value.
func (t *trial) storeSizes(ctx context.Context, sizes []int, reversed bool) error {
	queue, err := delayed.Open(ctx, t.rdelay().client, queueName, compat.Bytes(), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	defer queue.Close()
	past := time.Now().Add(-distant)
	requests := make([]delayed.OfferRequest[[]byte], len(sizes))
	for i, size := range sizes {
		it := t.next(past.Add(time.Duration(i) * time.Millisecond))
		requests[i] = delayed.OfferRequest[[]byte]{Value: append(make([]byte, size-payloadSize, size), it.payload()...), At: it.due}
	}
	if reversed {
		slices.Reverse(requests)
	}
	offered, err := queue.OfferBatch(ctx, requests)
	if err != nil {
		return err
	}
	for _, err := range queue.Pending(ctx) {
		if err != nil {
			return err
		}
	}
	for n, i := range t.random.Perm(len(requests))[:4] {
		var found bool
		if n%2 == 0 {
			found, err = queue.Cancel(ctx, offered[i].ID)
		} else {
			found, err = queue.Remove(ctx, requests[i].Value)
		}
		serial := parseItem(requests[i].Value).serial
		if !found {
			return errors.Join(fmt.Errorf("item %d was not cancelled", serial), err)
		}
		t.gone = append(t.gone, serial)
	}
	return nil
}

// deliverAll lets every item reach the ready list, and then consumes it.
func (t *trial) deliverAll(ctx context.Context, byWorker bool) error {
	if err := t.session.open(ctx); err != nil {
		return err
	}
	queue := t.rdelay().queue
	defer queue.Close()
	for pending := 1; pending > 0; time.Sleep(time.Millisecond) {
		var err error
		if pending, err = queue.Len(ctx); err != nil {
			return err
		}
	}
	if byWorker {
		const handlers = 64
		if err := t.push(ctx, pills(handlers)...); err != nil {
			return err
		}
		_, err := t.run(ctx, job{consumers: handlers, acknowledge: true})
		return err
	}
	payloads, err := queue.Ready().Drain(ctx, t.issued)
	for _, payload := range payloads {
		t.gone = append(t.gone, parseItem(payload).serial)
	}
	return err
}
