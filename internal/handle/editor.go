package handle

import (
	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/editor"
)

// NewEditor returns what changes the queue's pending items, until its Scope closes.
func (c *Core) NewEditor() *editor.Editor {
	return editor.New(editor.Config{
		Store: c.Store, Scope: c.Scope, Canonical: c.canonical, ExpectDue: c.ExpectDue, IgnoreRests: c.Session.Clock != nil,
		Report: func(o editor.Offers) {
			if o.Stored > 0 {
				c.Record.Wrote()
			}
			c.Observe(rdelay.OfferEvent{Queue: c.Name, Stored: o.Stored, Duplicates: o.Duplicates, Failed: o.Failed, Err: o.Err})
		},
	})
}
