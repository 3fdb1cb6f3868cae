//go:build integration

package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAnotherModuleTakesWhatJavaOffered(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr())).
		Open(t, "orders", javapeer.WithCodec(javapeer.Kryo5Codec), javapeer.WithoutTransfer()).
		Offer("订单-42 🙂", 100*time.Millisecond)

	// The consumer asks for the versions that rdelay does, so nothing is downloaded.
	const module = "github.com/rdelay/rdelay"
	root, dir := te.Must(filepath.Abs("../..")), t.TempDir()
	te.OK(t, os.CopyFS(dir, os.DirFS("testdata/consumer")))
	for _, file := range []string{"go.mod", "go.sum"} {
		te.OK(t, os.WriteFile(filepath.Join(dir, file), te.Must(os.ReadFile(filepath.Join(root, file))), 0o600))
	}
	runGo(t, dir, "mod", "edit", "-module=consumer", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)

	te.Equal(t, "printed", runGo(t, dir, "run", ".", server.Addr()), "订单-42 🙂")
}

func runGo(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	output, err := cmd.Output()
	te.OK(t, err)
	return string(output)
}
