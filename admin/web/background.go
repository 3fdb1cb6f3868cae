package web

import (
	"context"
	"sync"
	"time"
)

// background runs the work that outlasts a request.
type background struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex // orders start and close
	running sync.WaitGroup
}

func newBackground() *background {
	ctx, cancel := context.WithCancel(context.Background())
	return &background{ctx: ctx, cancel: cancel}
}

// job is one piece of background work.
type job struct {
	stop context.CancelFunc
	done <-chan struct{}
}

// start runs work even after close, with a context that has ended, so that every job ends.
func (b *background) start(work func(context.Context)) job {
	ctx, stop := context.WithCancel(b.ctx)
	done := make(chan struct{})
	run := func() {
		defer close(done)
		defer stop()
		work(ctx)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx.Err() != nil {
		go run()
	} else {
		b.running.Go(run)
	}
	return job{stop, done}
}

func (b *background) close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.running.Wait()
}

// wait spares the viewer a progress bar for work that ends soon.
func (j job) wait(patience time.Duration) {
	select {
	case <-j.done:
	case <-time.After(patience):
	}
}
