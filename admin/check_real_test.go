//go:build integration

package admin_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/scripts"
)

func TestCheckReadsTheServersSettings(t *testing.T) {
	e := te.New(t)
	for _, c := range []struct {
		setting, value string
		want           []string
	}{
		{"save", "", []string{"warning persistence"}},
		{"save", "3600 1", []string{"note persistence"}},
		{"appendonly", "yes", nil},
		{"maxmemory-policy", "volatile-lru", []string{"note eviction"}},
		{"maxmemory-policy", "allkeys-lru", []string{"warning eviction"}},
		{"maxmemory", "1gb", []string{"error eviction"}},
	} {
		te.OK(t, e.Redis.ConfigSet(e.Ctx, c.setting, c.value).Err())
		var got []string
		for _, finding := range te.Must(admin.Check(e.Ctx, e.Client)) {
			got = append(got, fmt.Sprint(finding.Severity, " ", finding.Topic))
		}
		te.Equal(t, c.setting+" "+c.value, got, c.want)
	}
}

func TestCheckNamesWhatAnACLDenies(t *testing.T) {
	commands := []string{"BLMOVE", "BLPOP", "HMGET", "TYPE"}
	for _, source := range scripts.Sources() {
		for _, call := range regexp.MustCompile(`redis\.p?call\('(\w+)'`).FindAllStringSubmatch(source, -1) {
			commands = append(commands, call[1])
		}
	}
	cases := map[string]string{
		"-time":                         "TIME is denied",
		"resetchannels":                 "the channel",
		"-info":                         "not checked",
		"-subscribe":                    "denies SUBSCRIBE",
		"-@scripting":                   "evalsha",
		"-@write":                       "read-only",
		"-@dangerous":                   "not checked",
		"resetkeys ~redisson* ~rdelay*": `the keys ["orders"]`,
	}
	for _, command := range commands {
		if command != "TIME" && command != "INFO" && command != "HSCAN" { // only an export scans a hash
			cases["-"+command] = "the ACL denies " + command + "\n"
		}
	}
	for _, flavor := range redisserver.Flavors() {
		t.Run(string(flavor), func(t *testing.T) {
			e, server := te.New(t), redisserver.Start(t, redisserver.WithFlavor(flavor), redisserver.WithConfig("appendonly yes"))
			root := server.Client()
			client := e.NewClient(e.Connect(&redis.Options{Addr: server.Addr(), Username: "app", Password: "pw"}))
			problemsUnder := func(rules string, others ...string) (problems string) {
				words := slices.Concat([]string{"reset", "on", ">pw", "~*", "allchannels", "+@all"}, strings.Fields(rules))
				te.OK(t, root.ACLSetUser(e.Ctx, "app", words...).Err())
				for _, finding := range te.Must(admin.Check(e.Ctx, client, append(others, name)...)) {
					problems += finding.Problem + "\n"
				}
				return problems
			}
			te.Equal(t, "with every permission", problemsUnder(""), "")
			for rules, want := range cases {
				if got := problemsUnder(rules); !strings.Contains(got, want) {
					t.Errorf("under %s: got %q, want %q", rules, got, want)
				}
			}
			for _, rules := range []string{"-lpos", "-zcard", "-type", "-publish", "-subscribe", "-@scripting", "-@write"} {
				te.Equal(t, "three queues under "+rules, problemsUnder(rules, "second", "third"), problemsUnder(rules))
			}
			te.Equal(t, "keys left", root.DBSize(e.Ctx).Val(), 0)
		})
	}
}

func TestCheckOnRedis60FindsOnlyThatBLMOVEIsMissing(t *testing.T) {
	e, server := te.New(t), redisserver.Start(t, redisserver.WithFlavor(redisserver.Redis60), redisserver.WithConfig("appendonly yes"))
	var problems []string
	for _, finding := range te.Must(admin.Check(e.Ctx, e.NewClient(server.Client()), name)) {
		problems = append(problems, finding.Problem)
	}
	te.Equal(t, "problems", problems, []string{"the server has no BLMOVE, so idle workers and TakeTo poll"})
}

func TestCheckNamesCommandsThatTheServerLacks(t *testing.T) {
	for command, want := range map[string]string{
		"BLPOP": "warning commands: the server has no BLPOP",
		"LPOS":  "error commands: the server has no LPOS",
		"TIME":  "warning clock: TIME fails inside a script",
	} {
		for _, flavor := range []redisserver.Flavor{redisserver.Redis6, redisserver.Valkey} {
			e, server := te.New(t), redisserver.Start(t, redisserver.WithFlavor(flavor), redisserver.WithoutCommands(command))
			var lines []string
			for _, finding := range te.Must(admin.Check(e.Ctx, e.NewClient(server.Client()), name)) {
				lines = append(lines, fmt.Sprintf("%s %s: %s", finding.Severity, finding.Topic, finding.Problem))
			}
			if got := strings.Join(lines, "\n"); !strings.Contains(got, want) {
				t.Errorf("%s without %s: got %q, want %q", flavor, command, got, want)
			}
		}
	}
}

func TestCheckAdvisesAgainstAnOrderListThatKeepsRedisBusy(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a")
	walked := func(ago time.Duration) []string {
		te.OK(t, e.Redis.HSet(e.Ctx, "rdelay:removals:{"+name+"}", "load", (9*time.Second).Microseconds(), "began", e.Now().Add(-ago).UnixMicro()).Err())
		return queueFindings(e)
	}
	te.Equal(t, "now", walked(0), []string{"warning subscriber", "warning order-list-cost"})
	te.Equal(t, "a minute later", walked(time.Minute), []string{"warning subscriber"})
}
