package cli_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// advised returns the arguments of the command that some advice gives.
func advised(advice string) []string {
	return strings.Fields(regexp.MustCompile(`\n  rdelay (.*)`).FindStringSubmatch(advice)[1])
}

func TestAShiftIntoThePastNeedsYes(t *testing.T) {
	s := onRedis(t)
	id := strings.TrimSpace(s.run("offer", "--codec=text", "q", "a", "--at", "2100-01-01", "--key", "k"))
	for _, item := range []string{id, "--key=k", "--all"} {
		_, stderr := s.exits(2, "reschedule", "q", item, "--by", "-36500d", "--tz", "UTC")
		s.says(stderr, "Old times: 2100-01-01 00:00:00\nNew times: 2000-01-26 00:00:00", "1 item would be due in the past", "--yes")
	}
	te.Equal(t, "so far", column(s.run("ls", "q", "--json"), "id"), []string{id})
	te.Equal(t, "with --yes", column(s.run("reschedule", "q", id, "--by", "-36500d", "--yes", "--json"), "time_ms"), []string{"948844800000"})
}

func TestStoppingARepeatCancelsItsRescheduledOccurrence(t *testing.T) {
	s := onRedis(t)
	s.run("repeat", "set", "q", "digest", "send", "--every", "1h", "--codec=text")
	s.run("reschedule", "q", "--all", "--in", "2d", "--yes")
	s.run("repeat", "stop", "q", "digest")
	te.Equal(t, "pending", s.count("q"), 0)
}

func TestAnActionTellsOfWhatFellDueFirst(t *testing.T) {
	for action, pending := range map[string]int{"cancel q": 0, "reschedule q --at 2100-01-01 --tz Asia/Shanghai": 1} {
		t.Run(action, func(t *testing.T) {
			s := onRedis(t)
			s.run("offer", "--codec=text", "q", "a", "--at", "now")
			proxy, isPage, moved := faultproxy.Start(t, s.addr()), faultproxy.Runs("pending_page"), false
			proxy.DropReply(func(c faultproxy.Command) bool { // it drops none, but transfers between the search and the action
				if isPage(c) && !moved {
					moved = true
					s.rdb.Del(s.ctx, "redisson_delay_queue:{q}", "redisson_delay_queue_timeout:{q}")
					s.rdb.RPush(s.ctx, "q", "another", "a")
				}
				return false
			})
			result, advice := s.exits(0, append(strings.Fields(action), "--all", "--yes", "--url", "redis://"+proxy.Addr())...)
			s.says(result+advice, "1 had already gone", "1 item fell due first, and waits in the ready list", "--url redis://"+proxy.Addr())
			s.run(advised(advice)...)
			te.Equal(t, "ready", s.rdb.LRange(s.ctx, "q", 0, -1).Val(), []string{"another"})
			te.Equal(t, "due at that time", int(s.rdb.ZCount(s.ctx, "redisson_delay_queue_timeout:{q}", "4102416000000", "4102416000000").Val()), pending)
		})
	}
}

func TestDeadLettersAreCountedAndSelectedByError(t *testing.T) {
	s := onRedis(t)
	for i, cause := range []string{"order 1: status 503", "order 2: timeout", "order 3: status 503"} {
		id := "t" + cause[6:7]
		s.rdb.HSet(s.ctx, "rdelay:items:{q}", id, "job", id+":error", cause)
		s.rdb.ZAdd(s.ctx, "rdelay:dead:{q}", redis.Z{Score: float64(time.Now().UnixMilli() + int64(i)), Member: id})
	}
	groups := s.run("dead", "errors", "q", "--json")
	te.Equal(t, "errors", column(groups, "error"), []string{"order #: status 503", "order #: timeout"})
	te.Equal(t, "counts", column(groups, "items"), []string{"2", "1"})
	s.refuses(2, "--save FILE", "dead", "purge", "q", "--error-like", "order #: status 503")
	te.Equal(t, "purged", s.run("dead", "purge", "q", "--error-like", "order 9: status 503", "--yes"), "Purged 2 items.\n")
	s.says(s.run("dead", "errors", "q"), "ITEMS", "order #: timeout")
}
