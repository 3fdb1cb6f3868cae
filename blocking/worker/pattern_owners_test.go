package worker

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAGroupForgetsAClosedQueueUnlessAPatternFitsIt(t *testing.T) {
	e, group := te.New(t), te.Must(NewGroup())
	handler := func(context.Context, Message[string]) error { return nil }
	te.OK(t, HandlePattern(group, e.Client, "tenant:*", compat.String(), handler))
	for _, name := range []string{"orders", "tenant:special"} {
		q := te.Must(blocking.Open(e.Ctx, e.Client, name, compat.String()))
		te.OK(t, Handle(group, q, handler))
		te.OK(t, q.Close())
	}
	var remembered []queueID
	e.Await("one name is left", func() bool {
		group.owners.mu.Lock()
		defer group.owners.mu.Unlock()
		remembered = slices.Collect(maps.Keys(group.owners.handled))
		return len(remembered) == 1
	})
	te.Equal(t, "the name", remembered[0].name, "tenant:special")
}
