package cli_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAPastedNumberFindsAnItemThatHasFallenDue(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "q", `{"id":88122}`, `{"id":88124}`, "--in", "1h")
	te.OK(t, s.rdb.RPush(s.ctx, "q", `{"a":"`+strings.Repeat("x", 200)+`","id":88123}`).Err())
	const hint = "Found 1 ready item under another state; add --state ready"
	_, stderr := s.exits(0, "ls", "q", "--contains", "88123 ")
	s.says(stderr, hint)
	_, stderr = s.exits(0, "cancel", "q", "--contains", "88123", "--yes")
	s.says(stderr, hint)
	s.says(s.run("ls", "q", "--contains", "88123\r", "--state", "all"), `id: 88123 in {"a":"xxx`)
	_, stderr = s.exits(0, "ls", "q", "--key", "order-88123")
	s.says(stderr, "loses its key")
	s.refuses(2, "has a space", "cancel", "q", "--contains", "8812 ", "--yes")

	te.Equal(t, "pending", s.run("ls", "q", "--count"), "2\n")
	te.Equal(t, "matches", s.run("ls", "q", "--contains", "8812", "--state", "all", "--count", "--json"), `{"matched":3,"by_state":{"pending":2,"ready":1}}`+"\n")
}

func TestATableDoesNotExpandWhatItCannotShow(t *testing.T) {
	s := onRedis(t)
	payload := te.Must(compress.Zstd(compat.String()).Encode(`["` + strings.Repeat("x", 1<<20) + `"]`))
	s.with(string(payload)).run("offer", "q", "--raw", "--in", "1h")
	s.says(s.run("ls", "q"), "too large for a line")
	s.says(s.run("ls", "q", "--json"), `"value":["xxx`)
}
