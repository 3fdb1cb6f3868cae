// Package cli_test runs the built rdelay command. Files with no build tag run on
// miniredis, and with the tag integration on a real Redis.
package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const patience = time.Minute

var binary string

func TestMain(m *testing.M) {
	dir := te.Must(os.MkdirTemp("", "rdelay-cli-"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "rdelay")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/rdelay").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

// shell runs the command on one Redis.
type shell struct {
	t     *testing.T
	ctx   context.Context
	url   string
	rdb   redis.UniversalClient
	stdin string
}

// readSources makes go test forget a cached result when the command changes. It notes
// the folders that a test reads, and cannot see what go build reads.
var readSources = sync.OnceFunc(func() {
	list := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{range .EmbedFiles}}\n{{$.Dir}}/{{.}}{{end}}{{end}}", "../../cmd/rdelay")
	for path := range strings.Lines(string(te.Must(list.Output()))) {
		te.Must(os.Open(strings.TrimSpace(path))).Close()
	}
})

func newShell(t *testing.T, url string, rdb redis.UniversalClient) shell {
	readSources()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return shell{t: t, ctx: ctx, url: url, rdb: rdb}
}

// onRedis runs the test in parallel, on a server of its own.
func onRedis(t *testing.T) shell {
	t.Parallel()
	rdb := redis.NewClient(&redis.Options{Addr: te.Server(t)})
	t.Cleanup(func() { rdb.Close() })
	return newShell(t, "redis://"+rdb.Options().Addr, rdb)
}

func (s shell) addr() string { return strings.TrimPrefix(s.url, "redis://") }

func (s shell) with(stdin string) shell {
	s.stdin = stdin
	return s
}

func (s shell) at(url string) shell {
	s.url = url
	return s
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, binary, args...)
	cmd.Env = append(os.Environ(), "REDIS_URL="+s.url, "TZ=UTC", "XDG_CACHE_HOME="+filepath.Dir(binary))
	cmd.Stdin = strings.NewReader(s.stdin)
	return cmd
}

// exits runs the command, and ends the test unless it exits with the code.
func (s shell) exits(code int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errOut bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("rdelay %q: got %v, want exit code %d\n%s%s", args, err, code, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func (s shell) run(args ...string) string {
	s.t.Helper()
	stdout, _ := s.exits(0, args...)
	return stdout
}

// refuses expects a failure that says something, and prints no result.
func (s shell) refuses(code int, phrase string, args ...string) {
	s.t.Helper()
	stdout, stderr := s.exits(code, args...)
	te.Equal(s.t, "standard output", stdout, "")
	s.says(stderr, phrase)
}

func (s shell) says(output string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			s.t.Fatalf("%q is not in:\n%s", phrase, output)
		}
	}
}

// column returns one field of each line of JSON.
func column(output, field string) (values []string) {
	for line := range strings.Lines(output) {
		var object map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			panic(err)
		}
		var text string
		if json.Unmarshal(object[field], &text) != nil {
			text = string(object[field])
		}
		values = append(values, text)
	}
	return values
}

func (s shell) pending(queue string) []string {
	s.t.Helper()
	return column(s.run("ls", queue, "--json", "--limit", "0"), "text")
}

func (s shell) await(what string, holds func() bool) {
	s.t.Helper()
	for tick := time.Tick(2 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-s.ctx.Done():
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// background is a command that is still running.
type background struct {
	*exec.Cmd

	stdin  io.Writer
	output *bufio.Reader // both streams
}

func (s shell) start(args ...string) background {
	cmd := s.command(args...)
	cmd.Stdin = nil
	b := background{Cmd: cmd, stdin: te.Must(cmd.StdinPipe()), output: bufio.NewReader(te.Must(cmd.StdoutPipe()))}
	cmd.Stderr = cmd.Stdout
	te.OK(s.t, cmd.Start())
	s.t.Cleanup(func() { b.stop(os.Kill) })
	return b
}

func (b background) line() string { return strings.TrimSpace(te.Must(b.output.ReadString('\n'))) }

// stop returns the exit code, which also tells of any failure to signal or wait.
func (b background) stop(signal os.Signal) int {
	_ = b.Process.Signal(signal)
	_ = b.Wait()
	return b.ProcessState.ExitCode()
}

func numbered(n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = fmt.Sprintf("job-%06d", i)
	}
	return values
}

func (s shell) count(queue string) int {
	return int(s.rdb.ZCard(s.ctx, compat.KeysOf(queue).Timeout).Val())
}

func (s shell) addJobs(key string, jobs []string) {
	members := make([]redis.Z, len(jobs))
	for i, job := range jobs {
		members[i] = redis.Z{Score: 4102444800 + float64(i), Member: job}
	}
	te.OK(s.t, s.rdb.ZAdd(s.ctx, key, members...).Err())
}
