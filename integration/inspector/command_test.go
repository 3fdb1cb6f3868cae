//go:build integration

package inspector

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var binary string

func TestMain(m *testing.M) {
	dir := te.Must(os.MkdirTemp("", "rdelay-inspector-"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "rdelay")
	if out, err := exec.Command("go", "-C", "../..", "build", "-o", binary, "./cmd/rdelay").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	defer func() { closeBrowser() }()
	m.Run()
}

// program is a running "rdelay ui" or "rdelay demo --ui".
type program struct {
	url string
	cmd *exec.Cmd

	mu  sync.Mutex
	log strings.Builder
}

func (p *program) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *program) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// start ends the program with Ctrl-C on cleanup, after which it must exit with 0.
func start(tb testing.TB, args ...string) *program {
	tb.Helper()
	p := &program{cmd: exec.Command(binary, append(args, "--listen", "127.0.0.1:0")...)}
	p.cmd.Stderr, p.cmd.SysProcAttr = p, dieWithParent()
	stdout := te.Must(p.cmd.StdoutPipe())
	te.OK(tb, p.cmd.Start())
	tb.Cleanup(func() {
		_ = p.cmd.Process.Signal(os.Interrupt) // Wait tells if it had ended
		if err := p.cmd.Wait(); err != nil {
			tb.Errorf("%v: %v\n%s", args, err, p.logged())
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if p.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line); p.url == "" {
		tb.Fatalf("%v printed %q", args, line)
	}
	return p
}

func startUI(tb testing.TB, redisAddr string, args ...string) *program {
	tb.Helper()
	return start(tb, append([]string{"ui", "--url", "redis://" + redisAddr}, args...)...)
}

func (p *program) get(tb testing.TB, address string, prepare func(*http.Request)) (status int, body string) {
	tb.Helper()
	request := te.Must(http.NewRequestWithContext(tb.Context(), http.MethodGet, p.url+address, nil))
	if prepare != nil {
		prepare(request)
	}
	response, err := http.DefaultClient.Do(request)
	te.OK(tb, err)
	defer response.Body.Close()
	return response.StatusCode, string(te.Must(io.ReadAll(response.Body)))
}

// fill writes n pending items in Redisson's layout, which fall due over a day from an hour on.
func fill(tb testing.TB, rdb *redis.Client, queue string, n int, payload func(i int) []byte) {
	keys, first := compat.KeysOf(queue), time.Now().Add(time.Hour).UnixMilli()
	for done := 0; done < n; {
		var members []redis.Z
		var entries []any
		for ; done < n && len(entries) < 5000; done++ {
			entry := compat.Entry{Tag: compat.NewTag(uint64(done)), Payload: payload(done)}.Bytes()
			members = append(members, redis.Z{Score: float64(first + int64(done)*86_400_000/int64(n)), Member: entry})
			entries = append(entries, entry)
		}
		te.OK(tb, rdb.ZAdd(tb.Context(), keys.Timeout, members...).Err())
		te.OK(tb, rdb.RPush(tb.Context(), keys.Order, entries...).Err())
	}
}

func numbered(i int) []byte { return fmt.Append(nil, "item-", i, ".") }

func TestHostAndPassword(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "password")
	te.OK(t, os.WriteFile(file, []byte("open sesame\r\n"), 0o600))
	ui := startUI(t, redisserver.Start(t).Addr(), "--host", "Queues.example:8443", "--ui-password-file", file)
	for _, c := range []struct {
		host, password string
		want           int
	}{
		{"localhost:1234", "open sesame", 200},
		{"[::1]:1234", "open sesame", 200},
		{"queues.example", "open sesame", 200},
		{"other.example", "open sesame", 421},
		{"localhost.other.example", "open sesame", 421},
		{"localhost", "open", 401},
		{"localhost", "", 401},
	} {
		status, _ := ui.get(t, "", func(r *http.Request) {
			r.Host = c.host
			r.SetBasicAuth("ann", c.password)
		})
		te.Equal(t, c.host+" with "+c.password, status, c.want)
	}
}

// Each is refused before anything listens.
func TestFlagsThatAreRefused(t *testing.T) {
	t.Parallel()
	url := "redis://" + redisserver.Start(t).Addr()
	for args, phrase := range map[string]string{
		"ui --listen :0":                          "--no-password",
		"ui --listen 0.0.0.0:0 --allow-changes":   "--no-password",
		"demo --ui --listen :0":                   "--no-password",
		"ui --listen 9737":                        "HOST:PORT",
		"ui --host https://queues.example":        "a whole name",
		"ui --ui-password-env UNSET":              "empty or not set",
		"ui --ui-password-env PATH --no-password": "either",
		"ui --classpath missing.jar":              "missing.jar",
		"demo --ui --url " + url:                  "run rdelay ui",
	} {
		cmd := exec.CommandContext(t.Context(), binary, strings.Fields(args)...)
		cmd.Env = append(os.Environ(), "REDIS_URL="+url)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), phrase) {
			t.Errorf("%s: %v, and printed %s", args, cmd.ProcessState, out)
		}
	}
}

func TestNoPageShowsRedissPassword(t *testing.T) {
	t.Parallel()
	const password = "hunter2-hunter2"
	server := redisserver.Start(t)
	rdb := server.Client()
	fill(t, rdb, "q", 1, numbered)
	te.OK(t, rdb.Do(t.Context(), "acl", "setuser", "viewer", "on", ">"+password, "~*", "&*", "+@all").Err())
	ui := startUI(t, "viewer:"+password+"@"+server.Addr())
	look := func(want int, addresses ...string) {
		t.Helper()
		for _, address := range addresses {
			if status, body := ui.get(t, address, nil); status != want || strings.Contains(body+ui.logged(), password) {
				t.Errorf("%q: status %d, want %d:\n%s", address, status, want, body)
			}
		}
	}
	look(200, "", "health", "queue?queue=q", "export?queue=q")
	te.OK(t, rdb.Do(t.Context(), "acl", "deluser", "viewer").Err())
	ui.get(t, "queue?queue=first", nil) // it may find its connection closed
	look(502, "queue?queue=refused")
	server.Kill()
	look(503, "queue?queue=down")
}
