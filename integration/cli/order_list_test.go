package cli_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestTheOrderListGoesOffAndComesBack(t *testing.T) {
	s := onRedis(t)
	keys := compat.KeysOf("q")
	listed := func() []string { return s.rdb.LRange(s.ctx, keys.Order, 0, -1).Val() }
	late := strings.TrimSpace(s.run("offer", "--codec=text", "q", "cancelled", "--in", "3h"))
	s.run("offer", "--codec=text", "q", "second", "--in", "2h")

	s.refuses(2, "Java can no longer cancel", "order-list", "q", "off")
	s.refuses(2, `off or on, not "of"`, "order-list", "q", "of", "--yes")
	te.Equal(t, "after refusals", s.run("order-list", "q"), "on\n")
	te.Equal(t, "listed", len(listed()), 2)

	te.Equal(t, "off", s.run("order-list", "q", "off", "--yes", "--json"), `{"queue":"q","order_list":"off"}`+"\n")
	s.run("offer", "--codec=text", "q", "first", "--in", "1h")
	s.run("cancel", "q", late)
	te.Equal(t, "listed", len(listed()), 0)
	te.Equal(t, "pending", s.pending("q"), []string{"first", "second"})
	findings, _ := s.exits(3, "doctor", "q", "--json") // nobody is subscribed
	s.says(findings, `"severity":"note","topic":"order-list-off"`)

	s.says(s.run("queues"), "order list off")
	s.refuses(3, `no queue "mistyped" is known`, "order-list", "mistyped", "off", "--yes")

	s.refuses(2, "confirm it with --yes", "order-list", "q", "on")
	te.Equal(t, "on", s.run("order-list", "q", "on", "--yes"), "on\n")
	te.Equal(t, "rebuilt in due order", listed(), s.rdb.ZRange(s.ctx, keys.Timeout, 0, -1).Val())
}
