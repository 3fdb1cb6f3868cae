package handle

import (
	"context"

	"github.com/rdelay/rdelay/internal/schedule"
)

// SetRepeat declares or changes a repeat, and tells this process's transfer.
func (c *Core) SetRepeat(ctx context.Context, name string, payload []byte, text schedule.Text) error {
	due, err := c.Store.SetRepeat(ctx, name, payload, text)
	if err == nil {
		c.ExpectDue(due)
		c.Record.Wrote()
	}
	return err
}
