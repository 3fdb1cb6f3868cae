//go:build integration

package prom_test

import (
	"os/exec"
	"testing"
)

func TestTheAlertsFireWhenTheyShould(t *testing.T) {
	if output, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", "../deploy/alerts_test.yml").CombinedOutput(); err != nil {
		t.Fatalf("promtool, which ./test.sh installs: %v\n%s", err, output)
	}
}
