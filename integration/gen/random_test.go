//go:build integration

package gen

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	seed     = flag.Uint64("seed", 1, "of the random classes")
	families = flag.Int("families", 24, "how many packages of random classes to write")
	objects  = flag.Int("objects", 6, "how many random objects of each root class to pass in each codec")
	keep     = flag.String("keep", "", "a folder in which to leave the Java and Go sources")
)

var setups = map[javapeer.Release][]string{
	javapeer.Redisson3_17: {"Marshalling", "JsonJackson"},
	javapeer.Redisson3_52: {"Kryo5", "references", "JsonJackson", "typed", "MsgPackJackson", "Marshalling", "Serialization", "LZ4"},
	javapeer.Redisson4_8:  {"Kryo5", "JsonJackson3", "Serialization", "ZStd", "SnappyV2"},
}

// knownLimits are the reasons, all in the manual, for which a codec may refuse a struct.
var knownLimits = regexp.MustCompile(`stock Java codec cannot write|no class names in the payload|record|` +
	`come back as Strings|Kryo applies the type arguments`)

var forJackson2 = regexp.MustCompile(`@com\.fasterxml\.jackson\.databind|// For Jackson 2`)

// idiom matches a root class in Idioms.java, with the comment and the annotations above it.
var idiom = regexp.MustCompile(`(?m)(?:^    [/@].*\n)*^    public static class (\w+).*\n(?:.+\n)*`)

// isExpected accepts a known limit, and a reason that the class's source quotes.
func isExpected(refusal, source string) bool {
	_, reason, quoted := strings.Cut(source, "// Refused: ")
	reason, _, _ = strings.Cut(reason, "\n")
	return knownLimits.MatchString(refusal) || quoted && strings.Contains(refusal, reason)
}

func TestClassesPassBothWays(t *testing.T) {
	dir := workDir(t, "classes")
	sources := filepath.Join(dir, "java")
	te.OK(t, os.CopyFS(sources, os.DirFS("testdata/peer")))
	var roots []string
	byRoot := map[string]string{} // the source of all that it reaches
	for n := range *families {
		roots = append(roots, fmt.Sprintf("f%d.Root%[1]d", n))
		for name, source := range randomFamily(*seed, n) {
			writeFile(t, filepath.Join(sources, name), source)
			byRoot[roots[n]] += source
		}
	}
	for _, match := range idiom.FindAllStringSubmatch(string(te.Must(os.ReadFile("testdata/peer/Idioms.java"))), -1) {
		root := "peer.Idioms$" + match[1]
		roots, byRoot[root] = append(roots, root), match[0]
	}
	classes := withLibraries(javapeer.Compile(t, javapeer.Redisson3_52, sources).Classes())
	judge := buildJudge(t, dir, classes, roots)

	for release, names := range setups {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			java, golang := javapeer.Compile(t, release, sources).Start(t, "peer.Peer"), startJudge(t, judge, classes)
			for _, setup := range names {
				t.Run(setup, func(t *testing.T) { passObjects(t, java, golang, setup, byRoot) })
			}
		})
	}
}

func workDir(t *testing.T, name string) string {
	if *keep == "" {
		return t.TempDir()
	}
	return filepath.Join(*keep, name)
}

// withLibraries returns a classpath with those that the random classes use.
func withLibraries(classes string) []string {
	classpath := []string{classes}
	for _, library := range []string{"hutool*", "fastjson*"} {
		classpath = append(classpath, te.Must(filepath.Glob(filepath.Join(te.Must(javapeer.FetchJars(javapeer.Redisson3_52)), library)))...)
	}
	return classpath
}

func passObjects(t *testing.T, java *javapeer.Process, golang func(...string) []string, setup string, sources map[string]string) {
	askJava := func(fields ...string) []string {
		return strings.Split(te.Must(java.Ask(strings.Join(fields, "\t"))), "\t")
	}
	count := map[string]int{}
	pass := func(root string, n int) (outcome, problem string) {
		if setup == "JsonJackson3" && forJackson2.MatchString(sources[root]) {
			return "only for Jackson 2", ""
		}
		written := askJava("write", setup, root, fmt.Sprint(n))
		if written[0] != "ok" {
			return "beyond Java", ""
		}
		echoed := golang(setup, root, written[1])
		switch {
		case echoed[0] == "refused" && isExpected(echoed[1], sources[root]):
			return "refused by Go", ""
		case echoed[0] != "ok":
			return "failed", echoed[1]
		case echoed[2] != written[2]:
			return "failed", "Go read " + difference(echoed[2], written[2])
		}
		switch read := askJava("read", setup, root, echoed[1]); {
		case read[0] != "ok":
			return "failed", "Java cannot read Go's payload: " + read[1]
		case read[1] != written[3]:
			return "failed", "Java read " + difference(read[1], written[3])
		}
		return "passed", ""
	}
	for _, root := range slices.Sorted(maps.Keys(sources)) {
		for n := range *objects {
			outcome, problem := pass(root, n)
			if count[outcome]++; problem != "" {
				t.Errorf("%s, object %d: %.500s", root, n, problem)
				break
			}
		}
	}
	t.Log(count)
	if total := len(sources) * *objects; count["passed"] < total/3 {
		t.Errorf("only %d of %d objects passed", count["passed"], total)
	}
}

func difference(got, want string) string {
	start := 0
	for start < min(len(got), len(want)) && got[start] == want[start] {
		start++
	}
	start = max(start-80, 0)
	return fmt.Sprintf("…%.160s, want …%.160s", got[start:], want[start:])
}

// buildJudge generates the structs, and has them vetted and compiled as a part of testdata/judge.
func buildJudge(t *testing.T, dir string, classes, roots []string) (binary string) {
	classpath := te.Must(jar.Open(classes...))
	defer classpath.Close()
	structs, err := classpath.Generate("main", roots, jar.WithSubclasses())
	te.OK(t, err)
	table := []byte("package main\n\nfunc registerRoots() {\n")
	for _, root := range roots {
		table = fmt.Appendf(table, "register[*%s](%q)\n", root[strings.LastIndexAny(root, ".$")+1:], root)
	}
	binary = compileJudge(t, dir, map[string]string{"structs.go": string(structs), "roots.go": string(table) + "}\n"})
	run(t, ".", "go", "vet", "-overlay", filepath.Join(dir, "overlay.json"), "./testdata/judge")
	return binary
}

// compileJudge adds files to testdata/judge.
func compileJudge(t *testing.T, dir string, files map[string]string) (binary string) {
	replace := map[string]string{}
	for name, source := range files {
		replace[te.Must(filepath.Abs("testdata/judge/"+name))] = writeFile(t, filepath.Join(dir, name), source)
	}
	overlay := writeFile(t, filepath.Join(dir, "overlay.json"), string(te.Must(json.Marshal(map[string]any{"Replace": replace}))))
	binary = filepath.Join(dir, "judge")
	run(t, ".", "go", "build", "-overlay", overlay, "-o", binary, "./testdata/judge")
	return binary
}

func startJudge(t *testing.T, binary string, classes []string) (ask func(fields ...string) []string) {
	cmd := exec.CommandContext(t.Context(), binary, classes...)
	cmd.Stderr = os.Stderr
	stdin, stdout := te.Must(cmd.StdinPipe()), bufio.NewReader(te.Must(cmd.StdoutPipe()))
	te.OK(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	return func(fields ...string) []string {
		te.Must(io.WriteString(stdin, strings.Join(fields, "\t")+"\n"))
		return strings.Split(strings.TrimSuffix(te.Must(stdout.ReadString('\n')), "\n"), "\t")
	}
}

func writeFile(tb testing.TB, path, content string) string {
	te.OK(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	te.OK(tb, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func run(tb testing.TB, dir, program string, args ...string) {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
}
