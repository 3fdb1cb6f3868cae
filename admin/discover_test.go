package admin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// mixedKeys leaves queues that show their names in each way, one that does not, and keys that are no queues.
func mixedKeys(t *testing.T) *te.Env {
	e := te.New(t)
	for _, name := range []string{"t:go", "{t:go-braces}", "{t:tag}:a", "t:*[队列]"} {
		te.Must(te.Must(admin.Open(e.Client, name)).Offer(e.Ctx, nil, admin.In(time.Hour)))
	}
	te.OK(t, te.Must(admin.Open(e.Client, "t:paused")).Pause(e.Ctx))
	for _, words := range [][]any{
		{"rpush", "t:ready", "a"},
		{"rpush", "t:sessions", "a"},
		{"zadd", compat.KeysOf("t:java").Timeout, 1, "a"},
		{"rpush", compat.KeysOf("t:evicted").Order, "a"},
		{"rpush", "{t:evicted}", "a"},
		{"set", "redisson_delay_queue_timeout:no braces", "x"},
	} {
		te.Must(e.Redis.Do(e.Ctx, words...).Result())
	}
	producer(e, "t:ready")
	return e
}

func TestDiscoverGivesASecondNameOnlyInDoubt(t *testing.T) {
	e := mixedKeys(t)
	te.Equal(t, "queues", te.Must(admin.Discover(e.Ctx, e.Client)), []admin.Discovered{
		{"t:*[队列]", ""}, {"t:go", ""}, {"t:java", "{t:java}"}, {"t:paused", ""}, {"t:ready", ""},
		{"{t:evicted}", ""}, {"{t:go-braces}", ""}, {"{t:tag}:a", ""},
	})
}

func TestMatchTakesOnlyWhatIsKnownOrSaid(t *testing.T) {
	e := mixedKeys(t)
	const known, braced = "t:*[队列] t:go t:paused t:ready ", "{t:evicted} {t:go-braces} {t:tag}:a"
	for _, c := range []struct {
		pattern string
		options admin.MatchOptions
		want    string
		err     error
	}{
		{pattern: "t:*", want: "t:*[队列] t:go t:java t:paused t:ready"},
		{pattern: "{t:*", want: "{t:evicted} {t:go-braces} {t:java} {t:tag}:a"},
		{pattern: "*", want: known + braced, err: admin.ErrNameInDoubt},
		{pattern: "{*", want: braced, err: admin.ErrNameInDoubt},
		{pattern: "*java*", options: admin.MatchOptions{Names: admin.NamesPlain}, want: "t:java"},
		{pattern: "*java*", options: admin.MatchOptions{Names: admin.NamesInBraces}, want: "{t:java}"},
		{pattern: "t:s*"},
		{pattern: "t:s*", options: admin.MatchOptions{PlainLists: true}, want: "t:sessions"},
		{pattern: "t:sessions", want: "t:sessions"},
		{pattern: "t:typo"},
		{pattern: "*", options: admin.MatchOptions{PlainLists: true}, err: rdelay.ErrInvalid},
		{pattern: "*", options: admin.MatchOptions{Names: "curly"}, err: rdelay.ErrInvalid},
	} {
		names, err := c.options.Match(e.Ctx, e.Client, c.pattern)
		te.Equal(t, c.pattern, strings.Join(names, " "), c.want)
		te.Fails(t, err, c.err)
	}
}

func TestNoChangeGoesUnderTheOtherName(t *testing.T) {
	e := mixedKeys(t)
	wrong, other := te.Must(admin.Open(e.Client, "t:go-braces")), te.Must(admin.Open(e.Client, "t:go"))
	selection := te.Must(wrong.Select(e.Ctx, admin.Selector{}, admin.SelectOptions{}))
	before := allKeys(e)
	for what, err := range map[string]error{
		"offer":      te.ErrOf(wrong.Offer(e.Ctx, nil, admin.In(time.Hour))),
		"release":    te.ErrOf(selection.Release(e.Ctx, admin.ActionOptions{})),
		"pause":      wrong.Pause(e.Ctx),
		"order list": wrong.SetOrderList(e.Ctx, false),
		"repeat":     wrong.Repeat(e.Ctx, "r", nil, hourly),
		"import":     te.ErrOf(wrong.Import(e.Ctx, strings.NewReader(`{"payload":1,"in":"1h"}`), admin.ImportOptions{})),
		"migrate":    te.ErrOf(wrong.Migrate(e.Ctx, "old", admin.MigrateOptions{})),
		"move from":  te.ErrOf(wrong.MoveTo(e.Ctx, other, admin.MoveOptions{})),
		"move to":    te.ErrOf(other.MoveTo(e.Ctx, wrong, admin.MoveOptions{})),
	} {
		t.Run(what, func(t *testing.T) { te.Fails(t, err, rdelay.ErrInvalid, `as "{t:go-braces}"`) })
	}
	te.Equal(t, "keys", allKeys(e), before)
}
