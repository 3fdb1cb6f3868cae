//go:build integration

package finder_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/finder"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestPatternsMatchAsRedisDoes(t *testing.T) {
	e := te.New(t)
	random := rand.New(rand.NewPCG(1, 1))
	text := func(alphabet string, most int) string {
		text := make([]byte, 1+random.IntN(most))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 400 {
		do(e, "set", text("aabc-]^\\*\xe9", 4), "")
	}
	keys := te.Keys(e.Ctx, e.Redis)
	withSets := 0
	for range 4000 {
		glob := text("abc**?[[]]^-\\\xe9", 7)
		pattern, err := finder.Parse(glob)
		if err != nil {
			continue
		}
		got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !pattern.Takes(key) })
		if want := slices.Sorted(slices.Values(te.Must(e.Redis.Keys(e.Ctx, glob).Result()))); !slices.Equal(got, want) {
			t.Fatalf("%q takes %q, and Redis matches %q", glob, got, want)
		}
		if len(got) > 0 && strings.Contains(glob, "[") {
			withSets++
		}
	}
	te.Equal(t, "sets were tried", withSets > 20, true)
}

func logInWith(e *te.Env, rules ...any) {
	do(e, append([]any{"acl", "setuser", "app", "on", ">secret", "~*", "&*", "+@all"}, rules...)...)
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "app", Password: "secret"}))
}

func TestWithoutScanMessagesFindQueuesOfThisDatabase(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	logInWith(e, "-scan")
	s := find(t, e, "t:*", briefly)
	e.AwaitLog("SCAN refused")
	e.Await("it has subscribed", func() bool { return te.Must(e.Redis.PubSubNumPat(e.Ctx).Result()) == 2 })

	own := e.Client
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, DB: 1}))
	offer(e, "t:elsewhere")
	e.Client = own
	offer(e, "t:plain")
	offer(e, "t:{tagged}")
	offer(e, "t:shaky") // its one message must be enough, although the first start fails
	s.await("t:plain", "t:{tagged}", "t:shaky")
	_, starts := s.snapshot()
	te.Equal(t, "starts", starts, map[string]int{"t:plain": 1, "t:{tagged}": 1, "t:shaky": 2})
}

func TestWithoutPSubscribeAScanFindsQueuesAmongManyKeys(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	logInWith(e, "-psubscribe")
	te.OK(t, e.Redis.Eval(e.Ctx, `for i = 1, 20000 do redis.call('SET', 't:profile:' .. i, '') end return 1`, nil).Err())
	s := find(t, e, "t:*", time.Hour)
	e.AwaitLog("PSUBSCRIBE refused")
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprint("t:", i))
		offer(e, names[i])
	}
	s.await(names...)
}
