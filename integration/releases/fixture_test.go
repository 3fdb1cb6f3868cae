package releases

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// The releases, by commit.
const (
	first  = "c59b58a"
	second = "dbd10c3" // added repeats, retry keys, the pause, the order-list setting, moves and backups
)

// fixture is a Redis, and the files of one release.
type fixture struct {
	*te.Env
	release string
}

func eachRelease(t *testing.T, test func(*testing.T, fixture)) {
	for _, release := range []string{first, second} {
		t.Run(release, func(t *testing.T) { test(t, newFixture(t, release)) })
	}
}

func newFixture(t *testing.T, release string) fixture {
	t.Parallel()
	return fixture{te.New(t), release}
}

func (f fixture) file(name string) string {
	return string(te.Must(os.ReadFile(filepath.Join("testdata", f.release, name))))
}

// load fills Redis with what the release left there.
func (f fixture) load() {
	for line := range strings.Lines(f.file("redis.txt")) {
		words := strings.Split(strings.TrimSpace(line), "\t")
		command := []any{words[0]}
		for _, word := range words[1:] {
			command = append(command, te.Must(strconv.Unquote(word)))
		}
		te.Must(f.Redis.Do(f.Ctx, command...).Result())
	}
}

func (f fixture) queue(name string) *admin.Queue { return te.Must(admin.Open(f.Client, name)) }

func (f fixture) stats(name string) admin.Stats { return te.Must(f.queue(name).Stats(f.Ctx)) }

// item is what the two releases' fixtures have in common.
type item struct {
	Payload, Key string
	Attempts     int
	Error        string
}

func (f fixture) items(name string) map[admin.State][]item {
	all := map[admin.State][]item{}
	for _, state := range admin.States() {
		for found, err := range f.queue(name).Items(f.Ctx, state) {
			if found = te.Must(found, err); state == admin.StateSetAside {
				found.Error = "" // not stored
			}
			all[state] = append(all[state], item{string(found.Payload), found.Key, found.Attempts, found.Error})
		}
	}
	return all
}
