//go:build integration

package cli_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestTheSidecarLearnsJavasNameAndSeesItsConsumer(t *testing.T) {
	s, server := onServer(t)
	shop := javapeer.Start(t, javapeer.Redisson3_52, javapeer.Single(server.Addr())).Open(t, "{shop}")
	shop.Offer("later", time.Hour)
	c, _ := s.startSidecar("transfer", "--match", "*")
	c.logs(`\"shop\" or \"{shop}\"`)

	// Java's transfer makes the one ready list, which settles the name.
	shop.OfferAll(numbered(100), time.Millisecond)
	waits := func() (oldest, idle int) {
		row := s.run("queues", "--json")
		oldest, _ = strconv.Atoi(column(row, "ready_wait_ms")[0]) // a zero is left out
		idle, _ = strconv.Atoi(column(row, "ready_idle_ms")[0])
		return oldest, idle
	}
	s.await("nobody consumes", func() bool {
		_, idle := waits()
		return idle > 1500
	})
	before, _ := waits()
	shop.Take()
	oldest, idle := waits()
	te.Equal(t, "the oldest still waits", oldest > before, true)
	te.Equal(t, "the consumer shows", idle < oldest-1000, true)

	te.Equal(t, "the name", column(s.run("queues", "--json"), "queue"), []string{"{shop}"})
	te.Equal(t, "the wrong list", s.rdb.Exists(s.ctx, "shop").Val(), 0)
}
