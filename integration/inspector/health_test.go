//go:build integration

package inspector

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// subscribe listens on a queue's channel, as Redisson does while it has the queue open.
func subscribe(t *testing.T, rdb redis.UniversalClient, queues ...string) {
	for _, queue := range queues {
		subscription := rdb.Subscribe(t.Context(), compat.KeysOf(queue).Channel)
		t.Cleanup(func() { subscription.Close() })
		te.Must(subscription.Receive(t.Context()))
	}
}

// paste runs a command line in a shell that knows nothing of the test's Redis.
func paste(t *testing.T, line string) (output string, exitCode int) {
	cmd := exec.CommandContext(t.Context(), "bash", "-c", line)
	cmd.Env = []string{"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"), "REDIS_URL=unix://" + t.TempDir() + "/none"}
	printed, _ := cmd.CombinedOutput()
	return string(printed), cmd.ProcessState.ExitCode()
}

func (b tab) statusOf(queue string) string {
	return strings.TrimSpace(b.texts(fmt.Sprintf("#queue-%x .status", queue))[0])
}

func TestItemsThatNobodyTakesComeFirst(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t, redisserver.WithConfig("appendonly yes"))
	rdb, ctx, minuteAgo := server.Client(), t.Context(), float64(time.Now().Add(-time.Minute).UnixMilli())
	for _, queue := range []string{"a backlog", "java's"} {
		items := make([]any, 5000)
		for i := range items {
			items[i] = numbered(i)
		}
		te.OK(t, rdb.RPush(ctx, queue, items...).Err())
		subscribe(t, rdb, queue)
	}
	go func() {
		for tick := time.Tick(50 * time.Millisecond); rdb.LPop(ctx, "a backlog").Err() == nil; {
			<-tick
		}
	}()
	te.OK(t, rdb.HSet(ctx, "rdelay:items:{killed}", "t.1", "held").Err())
	te.OK(t, rdb.ZAdd(ctx, "rdelay:leases:{killed}", redis.Z{Score: minuteAgo, Member: "t.1"}).Err())
	te.OK(t, rdb.HSet(ctx, "rdelay:repeats:{reports}", "sdigest", "every 1h0m0s", "edigest", compat.Entry{Tag: compat.NewTag(1)}.Bytes()).Err())
	te.OK(t, rdb.ZAdd(ctx, "rdelay:repeats-due:{reports}", redis.Z{Score: minuteAgo - 60_000, Member: "digest"}).Err())

	ui, b := startUI(t, server.Addr()), openTab(t)
	b.visit(ui.url)
	doctor, exitCode := paste(t, "rdelay doctor --url redis://"+server.Addr())
	te.Equal(t, "doctor's exit code", exitCode, 3)
	for phrase, want := range map[string]bool{"java's: none of the ready items (5000)": true, "killed: leases have expired": true, "found 3 problems": true, "a backlog": false} {
		te.Equal(t, phrase, strings.Contains(doctor, phrase), want)
	}
	guides := regexp.MustCompile(`The steps: (\S+)`).FindAllStringSubmatch(doctor, -1)

	b.sees("4 queues · 3 need attention", "No consumer", "No worker", "Repeat behind", "Health 3", "version ")
	te.Equal(t, "rows", b.texts("a.row"), []string{"reports", "killed", "java's", "a backlog"})
	te.Equal(t, "a backlog that is being consumed", b.statusOf("a backlog"), "OK")
	b.await(`/^0 in · 0 due · [1-9][\d,]* out$/.test(document.querySelector("tr:last-child td.rate").textContent)`)
	for i, tab := range []string{"Repeats", "In flight 1", "Ready 5,000"} {
		b.follow(fmt.Sprintf("tbody tr:nth-child(%d) a.row", i+1))
		te.Equal(t, "the tab", b.texts("#tabs [aria-current]"), []string{tab})
		b.follow(".brand")
	}

	b.follow(`a[href="./health"]`)
	b.sees("Checked 4 queues", "3 problems", "Ready items that nobody takes")
	te.Equal(t, "the steps, as doctor has them", value[[]string](b, `[...document.querySelectorAll(".guide")].map((a) => a.href)`), []string{guides[1][1], guides[0][1]})
	if listed, exitCode := paste(t, b.texts(`[id^="command-consumer"]`)[0]); exitCode != 0 || !strings.Contains(listed, "item-0.") {
		t.Errorf("the pasted command exits %d, and prints %s", exitCode, listed)
	}
}

func TestTroubleWithRedisIsToldOnce(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t, redisserver.WithConfig("appendonly yes", "user app on >pw ~* &* +@all"))
	server.Kill()
	ui, queues, health := startUI(t, "app:pw@"+server.Addr()), openTab(t), openTab(t)
	queues.visit(ui.url)
	queues.sees("Waiting for Redis", "connection refused")

	server.Restart()
	rdb, ctx := server.Client(), t.Context()
	subscribe(t, rdb, "q")
	fill(t, rdb, "q", 7, numbered)
	queues.sees("1 queue · none needs attention")
	health.visit(ui.url + "health")
	health.sees("No problem found")

	te.OK(t, rdb.ConfigSet(ctx, "min-replicas-to-write", "1").Err())
	queues.sees("1 problem with Redis", "Too few replicas", "CONFIG SET min-replicas-to-write 0", "Health 1")
	health.sees("Refused writes", "1 problem")
	te.OK(t, rdb.ConfigSet(ctx, "min-replicas-to-write", "0").Err())
	health.sees("No problem found")

	server.Freeze()
	health.sees("Redis cannot be reached: no answer came")
	te.Equal(t, "what Health claims", health.texts(".empty h2"), []string{})
	server.Thaw()
	health.sees("No problem found")

	te.OK(t, rdb.ACLSetUser(ctx, "app", "resetpass", ">other").Err())
	te.OK(t, rdb.ClientKillByFilter(ctx, "user", "app").Err())
	queues.sees("Redis refused: WRONGPASS")
	queues.visit(ui.url)
	queues.sees("Redis refused: WRONGPASS", "Pending 7")
	te.Equal(t, "the row", queues.statusOf("q"), "OK")
}

func TestAMasterThatIsDownHidesOnlyItsQueues(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t, redisserver.WithConfig("cluster-require-full-coverage no"))
	for _, queue := range []string{"a", "b", "c"} { // one on each master
		fill(t, cluster.MasterFor(queue).Client(), queue, 2, numbered)
		subscribe(t, cluster.MasterFor(queue).Client(), queue)
	}
	lost, replica, healthy := cluster.MasterFor("a"), cluster.ReplicaFor("a"), cluster.MasterFor("b").Addr()
	b := openTab(t)
	b.visit(startUI(t, healthy).url)
	b.sees("3 queues")

	replica.Kill()
	lost.Kill()
	b.sees(lost.Addr()+": Unreadable", "1 needs attention", "Pending 4")
	b.sees("has marked it as failed", "Pending 4") // from then on, go-redis does not even try
	te.Equal(t, "statuses", []string{b.statusOf("a"), b.statusOf("b"), b.statusOf("c")}, []string{"Unreadable", "OK", "OK"})

	b.visit(startUI(t, healthy).url)
	b.sees("2 queues", "Pending 4", "Some queues may be missing", lost.Addr())
	listed, exitCode := paste(t, "rdelay queues --json --url redis://"+healthy)
	te.Equal(t, "the command's queues and exit code", []int{strings.Count(listed, `"pending":2`), exitCode}, []int{2, 1})
}
