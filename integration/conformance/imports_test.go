package conformance_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module  = "github.com/rdelay/rdelay"
	goRedis = "github.com/redis/go-redis"
)

// A layer is a package with what lies below it. It may import the layers listed
// before it, except for those that it shuns.
type layer struct {
	path  string
	shuns []string
}

var layers = []layer{
	{module + "/internal/fault", []string{goRedis}},
	{module + "/internal/format", []string{goRedis}},
	{module + "/compat", []string{goRedis}},
	// Doctor needs this much of the codecs, to compare those inside compression.
	{module + "/internal/expand", []string{goRedis}},
	{module + "/compat/jar", []string{goRedis}},
	{module + "/scripts", []string{goRedis}},
	{module + "/internal", []string{module + "/compat/"}},
	{module, nil},
	// These two make the root's errors and events.
	{module + "/internal/handle", []string{module + "/compat/"}},
	{module + "/internal/runner", []string{module + "/compat/"}},
	{module + "/blocking", nil},
	{module + "/blocking/worker", nil},
	{module + "/delayed", []string{module + "/blocking/worker"}},
	{module + "/delayed/delayedtest", nil},
	{module + "/admin", []string{module + "/compat/"}},
	{module + "/prom", []string{goRedis}},
	{module + "/internal/frontend", nil},
	{module + "/admin/web", nil},
	{module + "/cmd", []string{module + "/scripts"}},
	{module + "/examples", []string{module + "/internal", module + "/scripts"}},

	// Test support comes last, so that no product code can import it.
	{module + "/internal/testbed", nil},
	{module + "/compat/internal/codectest", nil},
	{module + "/integration", nil},
}

// layerOf returns the index of the innermost layer that holds the package, or -1.
func layerOf(pkg string) int {
	found := -1
	for i, r := range layers {
		holds := pkg == r.path || r.path != module && strings.HasPrefix(pkg, r.path+"/")
		if holds && (found < 0 || len(r.path) > len(layers[found].path)) {
			found = i
		}
	}
	return found
}

func TestLayersImportOnlyEarlierLayers(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...") {
		fields := strings.Fields(line)
		pkg, own := fields[0], layerOf(fields[0])
		if own < 0 {
			t.Errorf("%s belongs to no layer", pkg)
			continue
		}
		for _, imported := range fields[1:] {
			shunned := slices.ContainsFunc(layers[own].shuns, func(prefix string) bool {
				return strings.HasPrefix(imported, prefix)
			})
			if shunned || layerOf(imported) > own {
				t.Errorf("%s must not import %s", pkg, imported)
			}
		}
	}
}

func TestQueuesAndWorkersLinkNoOptionalLibrary(t *testing.T) {
	for _, pkg := range goList(t, "-deps", module+"/delayed", module+"/blocking/worker") {
		for _, library := range []string{"miniredis", "msgpack", "cobra", "prometheus", "klauspost/compress", "lz4", "expr-lang", "html/template"} {
			if strings.Contains(pkg, library) {
				t.Errorf("importing delayed or worker links %s", pkg)
			}
		}
	}
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list %v found nothing: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}
