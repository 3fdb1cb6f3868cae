//go:build integration

package delayed_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestNothingIsSentAgainForACallerThatGaveUp(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.OK(t, e.Redis.ConfigSet(e.Ctx, "min-replicas-to-write", "1").Err())
	ctx, cancel := context.WithCancel(e.Ctx)
	impatient, patient := make(chan error), make(chan error)
	go func() { impatient <- te.ErrOf(q.Offer(ctx, "impatient", time.Hour)) }()
	go func() { patient <- te.ErrOf(q.Offer(e.Ctx, "patient", time.Hour)) }()
	e.Await("Redis has refused", func() bool {
		return strings.Contains(te.Must(e.Redis.Info(e.Ctx, "errorstats").Result()), "NOREPLICAS")
	})
	cancel()
	err := <-impatient
	te.Fails(t, err, context.Canceled)

	te.OK(t, e.Redis.ConfigSet(e.Ctx, "min-replicas-to-write", "0").Err())
	te.OK(t, <-patient)
	if inFlight := errors.Is(err, rdelay.ErrOutcomeUnknown); !inFlight {
		te.Equal(t, "pending", pendingValues(e, q), []string{"patient"})
	}
}
