package faultproxy

import (
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/scripts"
)

// trap waits for one reply to drop.
type trap struct {
	match   func(Command) bool
	dropped chan struct{}
}

// DropReply lets the server run the next command that matches, and then closes
// the connection in place of the reply. The channel is closed just before that.
//
// Error replies pass and leave the fault armed, so that NOSCRIPT or MOVED does
// not use it up. Subscribed connections are not watched. The match function is
// called when the reply arrives, one call at a time, and must not use the proxy.
func (p *Proxy) DropReply(match func(Command) bool) (dropped <-chan struct{}) {
	t := &trap{match: match, dropped: make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps = append(p.traps, t)
	return t.dropped
}

// Runs matches a call of any of rdelay's scripts with these names.
func Runs(names ...string) func(Command) bool {
	var forms []string
	for _, name := range names {
		source := scripts.Source(name)
		forms = append(forms, source, redis.NewScript(source).Hash())
	}
	return func(c Command) bool { return c.Is("EVAL", "EVALSHA") && slices.Contains(forms, c[1]) }
}

// spring reports whether the reply to the command is to be dropped.
func (p *Proxy) spring(command Command) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.traps, func(t *trap) bool { return t.match(command) })
	if i < 0 {
		return false
	}
	close(p.traps[i].dropped)
	p.traps = slices.Delete(p.traps, i, i+1)
	return true
}
