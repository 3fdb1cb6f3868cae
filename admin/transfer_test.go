package admin_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestATransferrerMovesNamedAndMatchingQueues(t *testing.T) {
	e := te.New(t)
	moved := []string{"named", "{shop}", "shelf", "shed"}
	for _, name := range append(moved, "other") {
		q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String(), delayed.WithoutTransfer()))
		te.Must(q.Offer(e.Ctx, "a", time.Millisecond))
	}
	te.OK(t, e.Redis.Set(e.Ctx, "broken", "", 0).Err())
	te.OK(t, e.Redis.RPush(e.Ctx, "ready", "a").Err())
	transferrer := te.Must(admin.NewTransferrer(e.Client, admin.TransferOptions{
		Queues: []string{"broken", "named", "named", "ready", "typo", "{shop}"}, Patterns: []string{"sh*", "she*", "none*"},
	}))
	te.Equal(t, "stalled before Run", len(transferrer.Stalled()), 8)

	ctx, cancel := context.WithCancel(e.Ctx)
	result := make(chan error, 1)
	go func() { result <- transferrer.Run(ctx) }()
	e.Await("the items are ready", func() bool { return te.Must(e.Redis.Exists(e.Ctx, moved...).Result()) == int64(len(moved)) })
	e.Await("only one is stalled", func() bool { return slices.Equal(transferrer.Stalled(), []admin.TransferSource{{Name: "broken"}}) })
	unseen := []admin.TransferSource{{Name: "none*", Pattern: true}, {Name: "typo"}}
	e.Await("only the typos are unseen", func() bool { return slices.Equal(transferrer.Unseen(e.Ctx), unseen) })
	te.Fails(t, transferrer.Run(e.Ctx), rdelay.ErrInvalid, "only once")
	cancel()
	te.OK(t, te.Receive(e.Ctx, t, result))
	te.Equal(t, "wrong ready lists", te.Must(e.Redis.Exists(e.Ctx, "other", "shop").Result()), 0)
}

func TestATransferrerEndsWithItsClient(t *testing.T) {
	e := te.New(t)
	transferrer := te.Must(admin.NewTransferrer(e.Client, admin.TransferOptions{Queues: []string{"q"}, Patterns: []string{"t:*"}}))
	result := make(chan error, 1)
	go func() { result <- transferrer.Run(e.Ctx) }()
	e.Await("it works", func() bool { return len(transferrer.Stalled()) == 0 })
	te.OK(t, e.Client.Close())
	te.Fails(t, te.Receive(e.Ctx, t, result), rdelay.ErrClosed)
}

func TestNewTransferrerRefusesBadInput(t *testing.T) {
	e := te.New(t)
	for rule, options := range map[string]admin.TransferOptions{
		"no queue and no pattern": {},
		"name":                    {Queues: []string{""}},
		"ends with a backslash":   {Patterns: []string{`t:\`}},
	} {
		te.Fails(t, te.ErrOf(admin.NewTransferrer(e.Client, options)), rdelay.ErrInvalid, rule)
	}
	te.Fails(t, te.ErrOf(admin.NewTransferrer(nil, admin.TransferOptions{Patterns: []string{"t:*"}})), rdelay.ErrInvalid, "NewClient")
}
