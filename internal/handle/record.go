package handle

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/record"
	"github.com/rdelay/rdelay/internal/store"
)

const noteTimeout = 3 * time.Second

// KeepRecord keeps the queue's record up to date until its Scope closes.
func (c *Core) KeepRecord(role store.Role, known store.Noted) {
	c.Record = c.Session.Records.Keep(record.Config{Store: c.Store, Scope: c.Scope, Log: c.Log, Role: role, Noted: known})
}

// Change is for a tool that writes to a queue without opening it. It refuses a name
// whose keys are its twin's, and afterwards records the name.
func (c *Core) Change(ctx context.Context, role store.Role, write func() error) error {
	if err := c.CheckName(ctx); err != nil {
		return err
	}
	defer c.NoteChange(ctx, role)
	return write()
}

// CheckName is the first half of [Core.Change].
func (c *Core) CheckName(ctx context.Context) error {
	presence, err := c.Store.Presence(ctx)
	if err != nil && !link.Denied(err) {
		return err
	}
	return c.Store.CheckName(presence.Name)
}

// NoteChange is the second half of [Core.Change]. The change stands without a note,
// and the next process that serves the queue makes one.
func (c *Core) NoteChange(ctx context.Context, role store.Role) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), noteTimeout)
	defer cancel()
	store.NoteAll(ctx, []store.Note{{Queue: c.Store, Role: role}})
}
