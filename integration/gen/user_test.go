//go:build integration

package gen

import (
	"archive/zip"
	"bufio"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	module   = "github.com/rdelay/rdelay"
	shopData = "../../internal/testbed/shop/testdata"
)

var update = flag.Bool("update", false, "rebuild the jar of package shop")

func readFiles(dir, prefix string) shop.Files {
	files := make(shop.Files)
	te.Must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[prefix+name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// Compilers differ in their bytes, so this compares what gen makes of them.
func TestShopJarIsCurrent(t *testing.T) {
	t.Parallel()
	classes := javapeer.Compile(t, javapeer.Redisson3_52, shopData+"/java").Classes()
	if *update {
		writeFile(t, shopData+"/shop.jar", string(readFiles(classes, "").Zip(zip.Deflate)))
	}
	generate := func(path string) string {
		classpath := te.Must(jar.Open(path))
		defer classpath.Close()
		return string(te.Must(classpath.Generate("shop", []string{"com.shop.Order", "com.shop.User", "com.shop.Catalog"}, jar.WithSubclasses())))
	}
	te.Equal(t, "the structs; rerun with -update", generate(shopData+"/shop.jar"), generate(classes))
}

// The commands and the program are those on the page, in a new module.
func TestTheManualLeadsFromAJarToAWorker(t *testing.T) {
	t.Parallel()
	page := string(te.Must(os.ReadFile("../../docs/gen.md")))
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}
	server := redisserver.Start(t)
	sources := t.TempDir()
	te.OK(t, os.CopyFS(sources, os.DirFS(shopData+"/java")))
	te.OK(t, os.CopyFS(sources, os.DirFS("testdata/app")))
	app := javapeer.Compile(t, javapeer.Redisson3_52, sources)
	te.OK(t, app.Start(t, "com.shop.App", javapeer.WithArgs(server.Addr())).Exit())

	dir, root := t.TempDir(), te.Must(filepath.Abs("../.."))
	writeFile(t, filepath.Join(dir, "app.jar"), string(readFiles(app.Classes(), "BOOT-INF/classes/").Zip(zip.Deflate)))
	// These three files stand for "go get -tool", which would fetch a release.
	requirements := strings.Replace(string(te.Must(os.ReadFile("../../go.mod"))), "module "+module, "module example.com/closer", 1)
	writeFile(t, filepath.Join(dir, "go.mod"), requirements+
		"\nrequire "+module+" v0.0.0\nreplace "+module+" => "+root+"\ntool "+module+"/cmd/rdelay\n")
	writeFile(t, filepath.Join(dir, "go.sum"), string(te.Must(os.ReadFile("../../go.sum"))))
	writeFile(t, filepath.Join(dir, "main.go"), strings.Replace(block("go"), "localhost:6379", server.Addr(), 1))
	_, commands, _ := strings.Cut(block("sh"), "\n")
	commands = "export REDIS_URL=redis://" + server.Addr() + "\n" + commands
	// "go tool" ignores -gcflags in GOFLAGS, and so would compile every package once more.
	run(t, dir, "sh", "-ec", strings.ReplaceAll(commands, "go tool rdelay", "go run "+module+"/cmd/rdelay"))
	run(t, dir, "go", "build", "-o", "closer")

	closer := exec.CommandContext(t.Context(), filepath.Join(dir, "closer"))
	closer.Stderr = os.Stderr
	output := bufio.NewReader(te.Must(closer.StdoutPipe()))
	te.OK(t, closer.Start())
	t.Cleanup(func() { _ = closer.Wait() }) // the context has killed it
	te.Equal(t, "the worker's output", te.Must(output.ReadString('\n')), "closing 1829123456789012345 19.90 NEW\n")
}
