//go:build integration

package blocking_test

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// A script that is refused half-way keeps what it has written.
func TestADeniedCommandLosesNoItem(t *testing.T) {
	for _, denied := range []string{"-rpush", "-ltrim"} {
		e := te.New(t)
		te.OK(t, e.Redis.Do(e.Ctx, "acl", "setuser", "app", "on", ">secret", "~*", "+@all", denied).Err())
		e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "app", Password: "secret"}))
		source, destination := open(e, "source", "a", "b"), open(e, "destination")

		err := te.ErrOf(source.TakeTo(e.Ctx, destination))
		if err == nil || context.Cause(e.Ctx) != nil {
			t.Fatalf("with %s the move ended with %v, and not with a prompt refusal", denied, err)
		}
		te.Equal(t, "source", contents(e, "source"), []string{"a", "b"})
		te.Equal(t, "destination", contents(e, "destination"), nil)
	}
}
