package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAKilledShiftIsFinishedByRunningItAgain(t *testing.T) {
	const timeouts, retries = "redisson_delay_queue_timeout:{q}", "rdelay:retries:{q}"
	for _, script := range []string{"edit", "edit_retries"} {
		t.Run(script, func(t *testing.T) {
			s := onRedis(t)
			s.with(strings.Repeat(`{"payload":"a","at":"2100-01-01T00:00:00Z"}`+"\n", 600)).run("import", "--codec=text", "q", "-")
			te.Must(s.rdb.Pipelined(s.ctx, func(p redis.Pipeliner) error {
				for _, id := range numbered(600) {
					p.HSet(s.ctx, "rdelay:items:{q}", id, "a", id+":failures", 1)
					p.ZAdd(s.ctx, retries, redis.Z{Score: 4102444800000, Member: id})
				}
				return nil
			}))
			dueAt := func(ms string) []int64 {
				return []int64{s.rdb.ZCount(s.ctx, timeouts, ms, ms).Val(), s.rdb.ZCount(s.ctx, retries, ms, ms).Val()}
			}
			proxy, isEdit, started := faultproxy.Start(t, s.addr()), faultproxy.Runs(script), make(chan *os.Process, 1)
			proxy.DropReply(func(c faultproxy.Command) bool { return isEdit(c) && (<-started).Kill() == nil })
			s = s.at("redis://" + proxy.Addr())
			shift := []string{"reschedule", "q", "--state", "pending,retrying", "--all", "--by", "1h", "--yes"}
			killed := s.command(shift...)
			te.OK(t, killed.Start())
			started <- killed.Process
			te.Equal(t, "killed", killed.Wait() != nil, true)

			_, said := s.exits(0, shift...)
			te.Equal(t, "moved once", dueAt("4102448400000"), []int64{600, 600})
			s.says(said, "Finishing an earlier run")
			s.run(shift...)
			te.Equal(t, "moved by a new run", dueAt("4102452000000"), []int64{600, 600})
		})
	}
}
