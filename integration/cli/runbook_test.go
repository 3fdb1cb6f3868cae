//go:build integration

package cli_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	expectedExit = regexp.MustCompile(`# exits (\d+)`)
)

// incident is one section of the runbook, with its commands still to run.
type incident struct {
	shell

	dir      string
	commands []string
	newURL   string
}

// next runs the section's next command in a shell, and returns both of its streams.
func (in *incident) next() string {
	in.t.Helper()
	cmd := in.nextCommand()
	want := 0
	if match := expectedExit.FindStringSubmatch(cmd.Args[2]); match != nil {
		want = te.Must(strconv.Atoi(match[1]))
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != want {
		in.t.Fatalf("%s: got %v, want exit code %d\n%s", cmd.Args[2], err, want, output)
	}
	return string(output)
}

func (in *incident) nextCommand() *exec.Cmd {
	cmd := exec.CommandContext(in.ctx, "sh", "-c", "exec "+in.commands[0])
	cmd.Dir, in.commands = in.dir, in.commands[1:]
	cmd.Env = in.command().Env
	cmd.Env = append(cmd.Env, "NEW_URL="+in.newURL, "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// orders returns the order of each task in a state, as Go's own codec reads it.
func (in *incident) orders(state string) (ids []int64) {
	for _, payload := range payloadsOf(in.run("ls", "orders", "--state", state, "--json")) {
		ids = append(ids, te.Must(kryo.New[task]().Decode(payload)).OrderID)
	}
	return ids
}

func (in *incident) dueTimes() (times []int64) {
	for _, text := range column(in.run("ls", "orders", "--json"), "time_ms") {
		times = append(times, te.Must(strconv.ParseInt(text, 10, 64)))
	}
	return times
}

var incidents = map[string]func(*incident){
	"Is order 88123 scheduled?": func(in *incident) {
		found := in.next()
		in.says(found, "pending", "com.shop.Task", "CLOSE_UNPAID", "(guess)", "Guessed 1 item")
		te.Equal(in.t, "lines", strings.Count(found, "\n"), 3)
		in.says(in.next(), `"orderId":88123`)
		in.next()
		rows := te.Must(csv.NewReader(strings.NewReader(string(te.Must(os.ReadFile(filepath.Join(in.dir, "next-hour.csv")))))).ReadAll())
		te.Equal(in.t, "rows", len(rows), 3)
		in.says(rows[2][slices.Index(rows[0], "payload")], `"kind":"COUPON"`)
	},
	"A bad deploy offered wrong coupons": func(in *incident) {
		before := in.run("ls", "orders", "--state", "all", "--json")
		in.says(in.next(), "would cancel 4 items, of 6 read", `"kind":"COUPON"`)
		te.Equal(in.t, "after the preview", in.run("ls", "orders", "--state", "all", "--json"), before)
		te.Equal(in.t, "result", in.next(), "Cancelled 4 items.\n")
		te.Equal(in.t, "left", in.orders("pending,ready,retrying"), []int64{88123, 3})
		in.next()
		te.Equal(in.t, "put back", in.run("ls", "orders", "--state", "all", "--json"), before)
	},
	"The provider is down": func(in *incident) {
		want := in.dueTimes()
		want[0], want[1] = want[0]+300_000, want[1]+300_000
		te.Equal(in.t, "result", in.next(), "Rescheduled 2 items.\n")
		te.Equal(in.t, "due times", in.dueTimes(), want)
		te.Equal(in.t, "result", in.next(), "Rescheduled 2 items.\n")
		te.Equal(in.t, "pending", in.orders("pending"), []int64{7, 88123, 1, 2, 3})
		te.Equal(in.t, "retrying", in.orders("retrying"), []int64{4})
		in.says(in.next(), "provider: timeout", "no such order")
		in.next()
		in.next()
		te.Equal(in.t, "ready or dead", in.orders("ready,dead"), []int64{5})
	},
	"Release it now": func(in *incident) {
		te.Equal(in.t, "result", in.next(), "Released 1 item.\n")
		te.Equal(in.t, "ready", in.orders("ready"), []int64{7, 88123})
	},
	"A handler does harm": func(in *incident) {
		paused := func() []string { return column(in.run("stat", "orders", "--json"), "paused") }
		in.next()
		te.Equal(in.t, "paused", paused(), []string{"true"})
		in.says(strings.ToLower(in.next()), "paused")
		in.next()
		te.Equal(in.t, "paused", paused(), []string{"false"})
	},
	"Items are overdue": func(in *incident) {
		in.run("reschedule", "orders", "--classpath", filepath.Join(in.dir, "app.jar"), "--contains", "88123", "--by", "-1000d", "--yes")
		in.says(in.next(), "has been due for", "rdelay transfer")
		sidecar := background{Cmd: in.nextCommand()}
		te.OK(in.t, sidecar.Start())
		in.await("it is ready", func() bool { return in.rdb.LLen(in.ctx, "orders").Val() == 2 })
		te.Equal(in.t, "exit code", sidecar.stop(os.Interrupt), 0)
		te.Equal(in.t, "ready", in.orders("ready"), []int64{7, 88123})
	},
	"Nobody takes the ready items": func(in *incident) {
		in.says(in.next(), "com.shop.Task", "COUPON")
		te.Equal(in.t, "result", in.next(), "Rescheduled 1 item.\n")
		te.Equal(in.t, "pending", in.orders("pending"), []int64{7, 88123, 1, 2, 3})
	},
	"No worker is running": func(in *incident) { in.says(in.next(), "retrying", "busy") },
	"Redis lost its data": func(in *incident) {
		in.run("offer", "--codec=text", "tenant:7", "a", "--in", "1h")
		before := in.run("ls", "orders", "--state", "all", "--json")
		in.next()
		te.OK(in.t, in.rdb.FlushAll(in.ctx).Err())
		in.next()
		te.Equal(in.t, "restored", in.run("ls", "orders", "--state", "all", "--json"), before)
		te.Equal(in.t, "the tenant's", in.pending("tenant:7"), []string{"a"})
	},
	"The queue must move to another Redis": func(in *incident) {
		in.newURL = "redis://" + redisserver.Start(in.t).Addr()
		destination, before := in.at(in.newURL), in.run("ls", "orders", "--state", "all", "--json")
		in.next()
		te.Equal(in.t, "moved", destination.run("ls", "orders", "--state", "all", "--json"), before)
		in.run("offer", "orders", "late", "--codec", "kryo", "--no-codec-check", "--in", "1d")
		in.next()
		te.Equal(in.t, "items there", len(payloadsOf(destination.run("ls", "orders", "--state", "all", "--json"))), strings.Count(before, "\n")+1)
		te.Equal(in.t, "left", in.run("ls", "orders", "--state", "all", "--json"), "")
	},
}

func TestTheRunbook(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	s := newShell(t, "redis://"+server.Addr(), server.Client())
	shop := javapeer.Compile(t, javapeer.Redisson3_52, "shop")
	s.openShop(shop)
	dumps := map[string]string{}
	for _, key := range te.Must(s.rdb.Keys(t.Context(), "*").Result()) {
		dumps[key] = te.Must(s.rdb.Dump(t.Context(), key).Result())
	}

	var titles []string
	for _, section := range strings.Split(string(te.Must(os.ReadFile("../../docs/runbook.md"))), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		if titles = append(titles, title); incidents[title] == nil {
			continue
		}
		t.Run(title, func(t *testing.T) {
			in := &incident{shell: newShell(t, s.url, s.rdb), dir: t.TempDir()}
			shopJar(t, shop, in.dir)
			te.OK(t, in.rdb.FlushAll(in.ctx).Err())
			for key, dump := range dumps {
				te.OK(t, in.rdb.Restore(in.ctx, key, 0, dump).Err())
			}
			for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
				in.commands = slices.AppendSeq(in.commands, strings.Lines(block[1]))
			}
			incidents[title](in)
			te.Equal(t, "commands that were not run", in.commands, nil)
		})
	}
	te.Equal(t, "sections", slices.Sorted(slices.Values(titles)), slices.Sorted(maps.Keys(incidents)))
}

// openShop has Redisson offer every task. Four stay pending, a worker retries one and
// gives up on two, and the last is ready.
func (s shell) openShop(shop *javapeer.Program) {
	java := shop.Start(s.t, "com.shop.Shop", javapeer.WithArgs(s.url))
	offer := func(tasks ...string) {
		for _, line := range tasks {
			te.Must(java.Ask(line))
		}
	}
	offer("CLOSE_UNPAID 88123 30", "COUPON 1 45", "COUPON 2 600", "CLOSE_UNPAID 3 700", "COUPON 4 0", "REMIND 5 0", "REMIND 6 0")
	ctx, cancel := context.WithTimeout(s.t.Context(), patience) // Java may have taken long to start
	defer cancel()
	s.ctx = ctx

	client := rdelay.NewClient(s.rdb)
	defer client.Close()
	ready := te.Must(blocking.Open(ctx, client, "orders", kryo.New[task]()))
	results := map[int64]error{
		4: worker.RetryAfter(time.Hour, errors.New("busy")),
		5: worker.NoRetry(errors.New("provider: timeout")),
		6: worker.NoRetry(errors.New("no such order")),
	}
	working, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		ended <- worker.Run(working, ready, func(_ context.Context, m worker.Message[task]) error { return results[m.Value.OrderID] })
	}()
	s.await("the worker has failed them", func() bool {
		stats := te.Must(worker.ReadStats(ctx, ready))
		return fmt.Sprint(stats.Retrying, stats.Dead) == "1 2"
	})
	stop()
	te.OK(s.t, te.Receive(ctx, s.t, ended))

	offer("COUPON 7 0")
	s.await("it is ready", func() bool { return s.rdb.ZCard(ctx, compat.KeysOf("orders").Timeout).Val() == 4 })
	te.OK(s.t, java.Exit())
}
