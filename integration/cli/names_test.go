package cli_test

import (
	"testing"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestANameInDoubtIsReportedUntilItIsRegistered(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "orders", "a", "--in", "1h")
	s.run("offer", "--codec=text", "{shop}", "b", "--in", "1h")
	s.rdb.Del(s.ctx, "rdelay:queue:{shop}") // as Java leaves it
	s.rdb.RPush(s.ctx, "orders:sessions", "another program's")

	te.Equal(t, "aliases", column(s.run("queues", "--json"), "alias"), []string{"", "{shop}"})
	s.says(s.run("queues"), "or named {shop}")
	_, stderr := s.exits(1, "backup", "*")
	s.says(stderr, "1 item of 1 queue", `"shop" or "{shop}"`, "--names")
	s.says(s.run("backup", "*", "--names", "braces"), `"{shop}"`)
	s.refuses(2, "(orders)", "move", "--match", "ord*", "--to-url", s.url)
	s.refuses(2, "(orders, orders:sessions)", "move", "--match", "ord*", "--plain-lists", "--to-url", s.url)

	s.run("register", "{shop}")
	te.Equal(t, "names", column(s.run("queues", "--json"), "queue"), []string{"orders", "{shop}"})
	s.refuses(2, "rdelay register 'shop'", "offer", "shop", "c", "--in", "1h")
	_, stderr = s.exits(0, "ls", "shop")
	s.says(stderr, `has this queue as "{shop}"`)
}

func TestItemsOnTheWrongListComeBack(t *testing.T) {
	s := onRedis(t)
	s.rdb.RPush(s.ctx, "shop", "stray")
	_, stderr := s.exits(0, "register", "{shop}")
	s.run(advised(stderr)...)
	te.Equal(t, "taken", s.run("take", "{shop}"), "stray\n")
}
