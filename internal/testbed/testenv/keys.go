package testenv

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Keys returns a server's keys in order. It leaves out the queues' records and logs of
// changes, which hold no item and expire by themselves.
func Keys(ctx context.Context, rdb redis.Cmdable) []string {
	keys := slices.Sorted(slices.Values(Must(rdb.Keys(ctx, "*").Result())))
	return slices.DeleteFunc(keys, func(key string) bool {
		return strings.HasPrefix(key, "rdelay:queue:") || strings.HasPrefix(key, "rdelay:changes:")
	})
}
