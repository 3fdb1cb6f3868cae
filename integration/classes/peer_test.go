//go:build integration

package classes

import (
	"encoding/hex"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var update = flag.Bool("update", false, "write the structs under testdata anew")

// compile builds the peer around one of the apps in testdata.
func compile(t *testing.T, release javapeer.Release, app string) *javapeer.Program {
	dir := t.TempDir()
	te.OK(t, os.CopyFS(dir, os.DirFS("testdata/peer")))
	te.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", app))))
	return javapeer.Compile(t, release, dir)
}

type peer struct{ process *javapeer.Process }

func start(t *testing.T, release javapeer.Release, app string, options ...javapeer.Option) peer {
	return peer{compile(t, release, app).Start(t, "com.shop.Peer", options...)}
}

func (p peer) ask(t *testing.T, request ...string) string {
	t.Helper()
	status, result, _ := strings.Cut(te.Must(p.process.Ask(strings.Join(request, "\t"))), "\t")
	if status != "ok" {
		t.Fatalf("%.80q fails in Java: %s", request, result)
	}
	return result
}

func (p peer) encode(t *testing.T, codec, sample string) []byte {
	t.Helper()
	return te.Must(hex.DecodeString(p.ask(t, "encode", codec, sample)))
}

// decode returns the toString of what Java reads.
func (p peer) decode(t *testing.T, codec string, payload []byte) string {
	t.Helper()
	return p.ask(t, "decode", codec, hex.EncodeToString(payload))
}

func TestTheStructsAreWhatGenWrites(t *testing.T) {
	t.Parallel()
	open := func(app string) *jar.Classpath {
		classpath := te.Must(jar.Open(compile(t, javapeer.Redisson3_52, app).Classes()))
		t.Cleanup(func() { classpath.Close() })
		return classpath
	}
	v1, v2, order := open("v1"), open("v2"), []string{"com.shop.Order"}
	for pkg, source := range map[string][]byte{
		"before":    te.Must(v1.Generate("before", order)),
		"writesold": te.Must(v2.Generate("writesold", order, jar.WithPrevious(v1), jar.WithWriteVersion(1))),
		"writesnew": te.Must(v2.Generate("writesnew", order, jar.WithPrevious(v1), jar.WithWriteVersion(0))),
		"after":     te.Must(v2.Generate("after", order)),
		"odd":       te.Must(open("quirks").Generate("odd", []string{"com.shop.Shipment", "com.shop.Ticket", "com.shop.OrderPlaced"}, jar.WithNullAsZero())),
	} {
		path := filepath.Join("testdata", "go", pkg, "structs.go")
		if *update {
			te.OK(t, os.WriteFile(path, source, 0o644))
		}
		te.Equal(t, path+" (-update rewrites it)", string(te.Must(os.ReadFile(path))), string(source))
	}
}
