package handle

import (
	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/transfer"
)

// StartTransfer moves the queue's due items until its Scope closes. Its record must be kept.
func (c *Core) StartTransfer(options transfer.Options) error {
	return c.StartWatchedTransfer(options, func(store.Transferred) {})
}

// StartWatchedTransfer is StartTransfer, and tells worked of each transfer or poll that did.
func (c *Core) StartWatchedTransfer(options transfer.Options, worked func(store.Transferred)) error {
	report := func(result store.Transferred, err error) {
		if err == nil {
			c.Record.Transferred(result)
			worked(result)
		}
		c.observeTransfer(result, err)
	}
	c.ReportStats()
	return c.Record.WhileNamed(func(named *scope.Scope) error {
		return c.Session.Transfers.Start(transfer.Queue{Options: options, Store: c.Store, Scope: named, Log: c.Log, Report: report})
	})
}

// ExpectDue tells this client's transfer, if it has one for the queue, that an
// item falls due. Its own offers so need no pub/sub.
func (c *Core) ExpectDue(due store.Score) { c.Session.Transfers.ExpectDue(c.Name, due) }

// OnReady calls watcher whenever this client's transfer finds items on the ready
// list, whoever put them there. The watcher must not block.
func (c *Core) OnReady(watcher func(ready int)) (stop func()) {
	return c.Session.Transfers.OnReady(c.Name, watcher)
}

func (c *Core) observeTransfer(result store.Transferred, err error) {
	if c.observer == nil {
		return
	}
	if err != nil {
		c.Observe(rdelay.TransferEvent{Queue: c.Name, Err: c.Fail("transfer", err)})
		return
	}
	event := rdelay.TransferEvent{
		Queue: c.Name, Moved: result.Moved, SetAside: result.SetAside,
		Pending: result.Pending, Ready: result.Ready, Overdue: result.Overdue(),
	}
	if result.Moved > 0 {
		event.Lateness = result.Lateness
	}
	c.Observe(event)
}
