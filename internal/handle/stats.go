package handle

import (
	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/monitor"
	"github.com/rdelay/rdelay/internal/store"
)

// ReportStats tells the observer the queue's counts from time to time, until its Scope closes.
func (c *Core) ReportStats() {
	if c.observer != nil {
		c.Session.Monitor.Watch(monitor.Queue{Store: c.Store, Scope: c.Scope, Report: c.observeStats})
	}
}

func (c *Core) observeStats(s store.Stats, err error) {
	if err != nil {
		c.Observe(rdelay.StatsEvent{Queue: c.Name, Err: c.Fail("stats", err)})
		return
	}
	// A worker whose handlers are all stuck would not notice the items that wait.
	c.Record.Transferred(store.Transferred{Pending: s.Pending, Ready: s.Ready})
	wait, _ := s.At(s.Now)
	c.Observe(rdelay.StatsEvent{
		Queue: c.Name, Pending: s.Pending, Ready: s.Ready, InFlight: s.Leased, Retrying: s.Retrying, Dead: s.Dead, ReadyWait: wait,
	})
}
