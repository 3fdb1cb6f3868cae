package runner

import (
	"maps"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

// Stop claims no more, and drains the lane in the background.
func (l *Lane) Stop() {
	l.runner.mu.Lock()
	defer l.runner.unlock()
	l.stop()
}

func (l *Lane) stop() {
	if l.stopping {
		return
	}
	r := l.runner
	l.stopping = true
	delete(r.lanes, named{l.Core.Session, l.Core.Name})
	l.revoke()
	l.refresh()
	r.startWaiting()
	r.tasks.Go(func() {
		l.drain()
		l.end()
	})
}

// drain returns once every job is retired.
func (l *Lane) drain() {
	settled := make(chan struct{})
	go func() {
		l.unsettled.Wait()
		close(settled)
	}()
	settledWithin := func(d time.Duration) bool {
		select {
		case <-settled:
			return true
		case <-time.After(d):
			return false
		}
	}

	if settledWithin(l.Grace) {
		return
	}
	l.graceOver.Store(true)
	for _, j := range l.currentJobs() {
		j.cancel(nil)
	}
	if settledWithin(windDown) {
		return
	}
	for _, j := range l.currentJobs() {
		if !j.rider && !j.decided.Swap(true) {
			l.finish(j, errUnfinished, 0)
		}
	}
	for !settledWithin(link.ReplyTimeout) {
		l.giveUp()
	}
}

func (l *Lane) currentJobs() []*job {
	l.runner.mu.Lock()
	defer l.runner.mu.Unlock()
	return slices.Collect(maps.Keys(l.jobs))
}

// giveUp leaves the leases to expire, as Redis is away.
func (l *Lane) giveUp() {
	l.runner.mu.Lock()
	defer l.runner.unlock()
	l.stopUpkeep()
	l.succeeded, l.failed = nil, nil
	l.retire(slices.DeleteFunc(slices.Collect(maps.Keys(l.jobs)), func(j *job) bool { return j.inFlight }))
}

func (l *Lane) end() {
	r := l.runner
	r.mu.Lock()
	l.stopUpkeep() // under the lock, so that the heartbeat starts no task after it
	r.mu.Unlock()
	l.tasks.Wait()

	r.mu.Lock()
	for _, timer := range []*time.Timer{l.timer, l.fillTimer, l.heartbeat} {
		if timer != nil {
			timer.Stop()
		}
	}
	for _, lim := range l.limiters {
		lim.release()
	}
	l.route.remove(l)
	r.plan()
	r.unlock()
	for _, detach := range l.detach {
		detach()
	}
	l.Core.Scope.Leave()
}
