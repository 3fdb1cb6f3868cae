package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// registeredJSON is the result of register.
type registeredJSON struct {
	Queue string `json:"queue"`
}

func (a *app) registerCommand() *cobra.Command {
	return a.onQueue(&cobra.Command{
		Use:   "register QUEUE",
		Short: "Record a queue's exact name",
		Long: `Record that this is a delayed queue, under the name that Java passes to getBlockingQueue.
A Go process or the sidecar does that by itself, so it is needed only where rdelay asks.

The names "shop" and "{shop}" share their pending items, but not their ready list. This
says which is meant, and overrules an earlier record. The other name is then refused.

It lasts 30 days. Each export or backup renews it, unless its user may only read.`,
		Example: "  rdelay register '{shop}'",
		Args:    takes(1, 1),
	}, a.register)
}

func (a *app) register(ctx context.Context, q target, _ []string) error {
	if err := q.Register(ctx); err != nil {
		return err
	}
	if twin := store.Twin(q.Name()); twin != "" {
		if other := admin.StatsOf(ctx, q.client, []string{twin})[0]; other.Ready > 0 {
			a.warning(fmt.Sprintf("the list %q is not empty; if it holds this queue's items, bring them back:\n  %s", twin,
				a.commandLine("reschedule", twin, "--state ready --all --in 0s --yes")))
		}
	}
	return report(a, registeredJSON{q.Name()}, fmt.Sprintf("Registered %s.", printable(q.Name())))
}

// warnOfOtherName is for a command that has worked on a name whose keys are its twin's.
// That is allowed where it delivers nothing, so that stray ready items can be rescued.
func (a *app) warnOfOtherName(ctx context.Context, client *rdelay.Client, name string) {
	if core, err := handle.Attach(client, name); err == nil {
		if err := core.CheckName(ctx); errors.Is(err, rdelay.ErrInvalid) {
			a.warning(strings.TrimPrefix(err.Error(), rdelay.ErrInvalid.Error()+": "))
		}
	}
}
