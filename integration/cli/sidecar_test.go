//go:build integration

package cli_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// sidecar is a running "rdelay transfer".
type sidecar struct {
	background

	s    shell
	addr string
}

var listenAddress = regexp.MustCompile(`listen\W+(127\.0\.0\.1:\d+)`)

// startSidecar takes the address from the first line of the log, which it also returns.
func (s shell) startSidecar(args ...string) (_ sidecar, firstLine string) {
	b := s.start(append(args, "--listen=127.0.0.1:0")...)
	firstLine = b.line()
	s.says(firstLine, "listen")
	return sidecar{b, s, listenAddress.FindStringSubmatch(firstLine)[1]}, firstLine
}

func (c sidecar) get(route string) string {
	response, err := http.Get("http://" + c.addr + route)
	te.OK(c.s.t, err)
	defer response.Body.Close()
	return response.Status + "\n" + string(te.Must(io.ReadAll(response.Body)))
}

func (c sidecar) shows(route, text string) {
	c.s.t.Helper()
	c.s.await(route+" shows "+text, func() bool { return strings.Contains(c.get(route), text) })
}

// logs reads the log until each phrase has been in it.
func (c sidecar) logs(phrases ...string) (log string) {
	for slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(log, phrase) }) {
		line, err := c.output.ReadString('\n')
		if log += line; err != nil {
			c.s.says(log, phrases...)
		}
	}
	return log
}

func (s shell) awaitReady(queue string) {
	s.t.Helper()
	s.await(queue+" has a ready item", func() bool { return te.Must(s.rdb.LLen(s.ctx, queue).Result()) == 1 })
}

func TestTheSidecarTransfersAndTellsOfAnOutage(t *testing.T) {
	s, server := onServer(t)
	c, _ := s.startSidecar("transfer", "orders", "\xff", "--match", "t:*")
	s.run("offer", "--codec=text", "orders", "a", "--in", "20ms")
	c.shows("/metrics", `rdelay_transferred_total{queue="orders"} 1`)
	c.shows("/metrics", `rdelay_pending_items{queue="\"\\xff\""} 0`)
	c.shows("/healthz", "200 OK\nok")
	server.Kill()
	c.shows("/healthz", "503 Service Unavailable\norders: no transfer")
	c.shows("/healthz", "t:*: no scan for queues")
	te.Equal(t, "liveness", c.get("/livez"), "200 OK\nok\n")
	server.Restart()
	c.shows("/healthz", "200 OK\nok")
	s.run("offer", "--codec=text", "t:1", "a", "--in", "20ms")
	s.awaitReady("t:1")
	te.Equal(t, "exit code", c.stop(syscall.SIGTERM), 0)
}

func TestTheSidecarWarnsOfTyposAndOutlastsABrokenQueue(t *testing.T) {
	s, _ := onServer(t)
	s.run("offer", "--codec=text", "orders", "a", "--in", "20ms")
	te.OK(t, s.rdb.Set(s.ctx, "broken", "", 0).Err())
	c, _ := s.startSidecar("transfer", "broken", "orders", "odrers", "tenant:*", "--match", "tennant:*")
	s.awaitReady("orders")
	log := c.logs(`queue=broken error=`, `check its name, and the database number" queue=odrers`,
		`put --match before it" queue=tenant:*`, `no queue has matched this pattern yet`)
	te.Equal(t, "warned of orders", strings.Contains(log, "queue=orders"), false)
	c.shows("/metrics", "rdelay_unseen_sources 3")
	te.Equal(t, "health", c.get("/healthz"), "503 Service Unavailable\nbroken: no transfer has worked in the last 10s\n")
}

func TestTheSidecarMatchesOnCluster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	s := newShell(t, "redis://"+cluster.Addrs()[0], cluster.Client())
	s.run("offer", "--codec=text", "a", "x", "--in", "10ms") // one on each master
	s.run("offer", "--codec=text", "b", "x", "--in", "10ms")
	s.startSidecar("transfer", "--match", "[a-c]")
	s.awaitReady("a")
	s.awaitReady("b")
	s.run("offer", "--codec=text", "c", "x", "--in", "10ms")
	s.awaitReady("c")
}

func TestTheSidecarRefusesWhatWaitingCannotMend(t *testing.T) {
	s, server := onServer(t)
	s.refuses(2, "no queue and no --match", "transfer")
	s.refuses(1, "address already in use", "transfer", "q", "--wait-for-redis", "--listen", server.Addr())
	server.Kill()
	s.refuses(2, "begins no set", "transfer", "--match", "t:[", "--wait-for-redis", "--listen=")
	s.at("no URL").refuses(2, "the URL must look like", "transfer", "q", "--wait-for-redis", "--listen=")
	_, stderr := s.exits(1, "transfer", "q", "--json", "--listen=")
	s.says(column(stderr, "error")[0], "cannot connect to")

	c, _ := s.startSidecar("transfer", "q", "--wait-for-redis")
	te.Equal(t, "exit code while waiting", c.stop(syscall.SIGTERM), 0)
}

func TestTheManifestsArgumentsAndProbes(t *testing.T) {
	s, server := onServer(t, redisserver.WithConfig("user app on >secret ~* &* +@all"))
	manifest := string(te.Must(os.ReadFile("../../deploy/kubernetes.yaml")))
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(manifest)[1] }
	port, secret := find(`containerPort: (\d+)`), find(`mountPath: ([^,]+)`)+"/password"
	args := find(`(?s)args:(.*?)env:`)
	s.says(args, "--listen=:"+port+"\n", secret)
	s.says(string(te.Must(os.ReadFile("../../Dockerfile"))), "EXPOSE "+port+"\n")
	live, ready := find(`livenessProbe:\s+httpGet: {path: ([^,]+)`), find(`readinessProbe:\s+httpGet: {path: ([^,]+)`)

	server.Kill()
	args = strings.NewReplacer(" - ", " ", secret, s.file("secret\n")).Replace(args)
	c, log := s.at("redis://app@" + server.Addr()).startSidecar(strings.Fields(args)...)
	te.Equal(t, "the log", column(log, "msg"), []string{"waiting for Redis"})
	te.Equal(t, "liveness", c.get(live), "200 OK\nok\n")
	te.Equal(t, "readiness", c.get(ready), "503 Service Unavailable\nwaiting for Redis\n")
	server.Restart()
	c.shows(ready, "200 OK")
	s.run("offer", "--codec=text", "tenant:1", "a", "--in", "10ms")
	s.awaitReady("tenant:1")
	s.says(te.Must(s.rdb.ClientList(s.ctx).Result()), "user=app")
	te.Equal(t, "exit code", c.stop(syscall.SIGTERM), 0)
}

func TestTheSidecarTellsOfProblems(t *testing.T) {
	s, server := onServer(t, redisserver.WithConfig("min-replicas-to-write 1"))
	c, _ := s.startSidecar("transfer", "orders")
	c.shows("/healthz", "503 Service Unavailable\nRedis: fewer replicas answer")
	c.shows("/metrics", `rdelay_problems{severity="error",topic="writes"} 1`)
	te.OK(t, server.Client().ConfigSet(s.ctx, "min-replicas-to-write", "0").Err())
	s.run("offer", "--codec=text", "orders", "a", "--in", "1h")
	s.run("pause", "orders")
	c.logs(`a problem has ended" server=Redis topic=writes`, `queue=orders topic=paused`, `command="rdelay resume orders"`)
	c.shows("/healthz", "200 OK")
}
