//go:build unix

// Package firstrelease builds programs from the first release's source, so that tests can
// run them beside today's code, as a rolling deploy does.
//
// The source is in testdata, since a shallow clone or a downloaded module has no history.
// This command, in the repository's root, wrote it:
//
//	git archive -9 -o internal/testbed/firstrelease/testdata/source.tar.gz c59b58a -- \
//		':!*_test.go' ':!*/testdata/*' ':!*.md' ':!.*' ':!docs' ':!examples' \
//		':!integration' ':!internal/testbed' ':!*/codectest/*' ':!test.sh'
package firstrelease

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/internal/testbed/buildcache"
)

const here = "internal/testbed/firstrelease"

// TB is the part of testing.TB that this package needs.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Command returns the first release's rdelay command with these arguments, set to use the
// Redis at addr.
func Command(tb TB, addr string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.Command(program(tb, "rdelay"), args...)
	cmd.Env = append(cmd.Environ(), "REDIS_URL=redis://"+addr)
	return cmd
}

func program(tb TB, name string) string {
	tb.Helper()
	dir, err := Build()
	if err != nil {
		tb.Fatalf("firstrelease: %v", err)
	}
	return filepath.Join(dir, name)
}

// Build returns the directory of the programs, and builds them if the cache lacks them.
var Build = sync.OnceValues(func() (string, error) {
	// The go command knows the root from a nested module too.
	root, err := run("", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/rdelay/rdelay")
	if err != nil {
		return "", err
	}
	archive := filepath.Join(root, here, "testdata/source.tar.gz")
	inputs := []string{archive, filepath.Join(root, here, "protocol/protocol.go"), filepath.Join(root, here, "testdata/peer/main.go")}
	return buildcache.Dir("first-release", "programs", inputs, func(out string) error {
		source := filepath.Join(out, "source")
		defer os.RemoveAll(source)
		if err := os.CopyFS(filepath.Join(source, here), os.DirFS(filepath.Join(root, here))); err != nil {
			return err
		}
		if _, err := run(source, "tar", "-xzf", archive); err != nil {
			return err
		}
		_, err := run(source, "go", "build", "-buildvcs=false", "-o", out, "./cmd/rdelay", "./"+here+"/testdata/peer")
		return err
	})
})

func run(dir, tool string, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.Command(tool, args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", tool, args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
