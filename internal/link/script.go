package link

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/scripts"
)

var sources = scripts.Sources()

// Script is a Lua script and the rule for sending it again.
type Script struct {
	// KeyNames says which key the script expects in each position.
	KeyNames []string

	source, hash string
	safety       Safety
}

// NewScript returns the named script of package scripts.
func NewScript(name string, safety Safety) *Script {
	source, ok := sources[name]
	if !ok {
		panic("rdelay: no script named " + name)
	}
	keyNames, _, _ := strings.Cut(strings.TrimPrefix(source, "-- KEYS"), "\n")
	return &Script{KeyNames: strings.Fields(keyNames), source: source, hash: redis.NewScript(source).Hash(), safety: safety}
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
