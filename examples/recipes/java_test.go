//go:build integration

package recipes

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestGoCancelsTheTimeoutsThatJavaOffers(t *testing.T) {
	const open, racing, hour = 1500, 300, 3_600_000
	e, sources := te.New(t), t.TempDir()
	te.OK(t, os.CopyFS(sources, os.DirFS("../../internal/testbed/shop/testdata/java")))
	te.OK(t, os.CopyFS(sources, os.DirFS("testdata/java")))
	shop := javapeer.Compile(t, javapeer.Redisson3_52, sources).Start(t, "Shop", javapeer.WithArgs(e.Redis.Options().Addr))
	ask := func(format string, args ...any) string { return te.Must(shop.Ask(fmt.Sprintf(format, args...))) }

	ask("place 0 %d %d", open, hour)
	orders := te.Must(openOrders(e.Ctx, e.Client))
	var unpaid []int
	for i := range racing {
		te.Equal(t, "an old order is paid in time", te.Must(paid(e.Ctx, orders, strconv.Itoa(5*i))), true)

		// Of the new orders some are never paid, some are paid as they fall due, and some at once.
		id, delay := open+i, []int{5, i % 4, hour}[i%3]
		ask("place %d 1 %d", id, delay)
		inTime := i%3 > 0 && te.Must(paid(e.Ctx, orders, strconv.Itoa(id)))
		if !inTime {
			te.Equal(t, "an order with an hour to go is too late", delay == hour, false)
			unpaid = append(unpaid, id)
		}
	}

	var closed []int
	e.Await("Java has closed the unpaid orders", func() bool {
		te.OK(t, json.Unmarshal([]byte(ask("closed")), &closed))
		return len(closed) >= len(unpaid)
	})
	te.Equal(t, "closed", slices.Sorted(slices.Values(closed)), unpaid)
	te.Equal(t, "Java's size", ask("size"), strconv.Itoa(open-racing))
}
