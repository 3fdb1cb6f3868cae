package admin_test

import (
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestCheckFindsNothingInAHealthyQueue(t *testing.T) {
	e := te.New(t)
	te.Equal(t, "of an empty queue", queueFindings(e), nil)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
	te.Must(q.Offer(e.Ctx, "a", time.Hour))
	e.Await("it subscribes", func() bool { return e.Redis.PubSubNumSub(e.Ctx, keys.Channel).Val()[keys.Channel] > 0 })
	te.Equal(t, "of a queue in use", queueFindings(e), nil)
}

func TestCheckFindsWhatIsWrongWithAQueue(t *testing.T) {
	e := te.New(t)
	hold(e, "a", store.Bury)
	setAside(e, 1, []byte("b"))
	offer(e, e.Now().Add(-time.Minute), "c")
	te.Equal(t, "findings", queueFindings(e), []string{"error overdue", "warning set-aside", "warning dead", "warning subscriber"})

	e.Redis.Set(e.Ctx, name, "x", 0)
	te.Equal(t, "with a foreign key", queueFindings(e), []string{"error key-type"})
}

func TestAPauseShowsInStatsAndFindings(t *testing.T) {
	e := te.New(t)
	q := te.Must(admin.Open(e.Client, name))
	te.OK(t, q.Pause(e.Ctx))
	te.Equal(t, "paused", te.Must(q.Stats(e.Ctx)).Paused, true)
	te.Equal(t, "findings", queueFindings(e), []string{"warning paused"})
	te.OK(t, q.Resume(e.Ctx))
	te.Equal(t, "paused", te.Must(q.Stats(e.Ctx)).Paused, false)
	te.Equal(t, "findings", queueFindings(e), nil)
}

func TestCheckFindsClockSkew(t *testing.T) {
	e, server := te.New(t), miniredis.RunT(t)
	client := e.NewClient(e.Connect(&redis.Options{Addr: server.Addr()}))
	for skew, want := range map[time.Duration]string{0: "", time.Hour: "behind Redis's", -time.Hour: "ahead of Redis's"} {
		server.SetTime(time.Time{})
		if skew != 0 {
			server.SetTime(time.Now().Add(skew))
		}
		got := ""
		for _, finding := range te.Must(admin.Check(e.Ctx, client)) {
			if finding.Topic == "clock" {
				got = finding.Problem[len(finding.Problem)-max(len(want), 1):]
			}
		}
		te.Equal(t, "finding", got, want)
	}
}
