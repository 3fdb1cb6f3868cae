package link

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/scripts"
)

// Script is a Lua script and the rule for sending it again.
type Script struct {
	safety   Safety
	assemble func() *assembled // on first use, since most programs run few of the scripts
}

type assembled struct {
	source, hash string
	keyNames     []string
}

// NewScript returns the named script of package scripts.
func NewScript(name string, safety Safety) *Script {
	return &Script{safety: safety, assemble: sync.OnceValue(func() *assembled {
		source := scripts.Source(name)
		keyNames, _, _ := strings.Cut(strings.TrimPrefix(source, "-- KEYS"), "\n")
		return &assembled{source: source, hash: redis.NewScript(source).Hash(), keyNames: strings.Fields(keyNames)}
	})}
}

// KeyNames says which key the script expects in each position.
func (s *Script) KeyNames() []string { return s.assemble().keyNames }

// Preloading returns calls that need no second round trip on a new server: each script that
// it has not seen before is sent whole.
func (l *Link) Preloading(calls []Call) []Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if _, seen := l.preloaded.LoadOrStore(call.script, nil); !seen {
			calls[i] = call.withSource()
		}
	}
	return calls
}

// Run runs a script, and tries again while that is safe and may help.
func (p *Pool) Run(ctx context.Context, script *Script, keys []string, args ...any) (reply Reply, err error) {
	err = Retry(ctx, func() (err error) {
		reply, err = p.Attempt(ctx, script, keys, args...)
		return err
	})
	return reply, err
}

// Attempt sends a script once, and loads it if the server does not have it.
func (p *Pool) Attempt(ctx context.Context, script *Script, keys []string, args ...any) (Reply, error) {
	return p.attempt(ctx, script.Call(keys, args...))
}
