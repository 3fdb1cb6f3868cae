//go:build integration

package production

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9/logging"

	"github.com/rdelay/rdelay/internal/testbed/leaks"
)

func TestMain(m *testing.M) {
	logging.Disable() // go-redis reports each failed dial
	if addr := os.Getenv(workerEnv); addr != "" {
		runWorkerProcess(addr)
	}
	if addrs := os.Getenv(groupEnv); addrs != "" {
		runGroupProcess(addrs)
	}
	// These tests mostly wait, so the default of one for each core is too few.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	leaks.VerifyTestMain(m)
}

const aloneEnv = "RDELAY_TEST_ALONE"

// alone runs a test's body in a process of its own, where the goroutines and
// the heap are its alone.
func alone(t *testing.T, body func()) {
	if os.Getenv(aloneEnv) != "" {
		body()
		return
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", pattern)
	cmd.Env = append(cmd.Environ(), aloneEnv+"=1")
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("the test's process did not pass: %v", err)
	}
}
