//go:build unix

package javapeer

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/internal/testbed/buildcache"
)

// TB is the part of testing.TB that this package needs.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Release is a Redisson version with a profile in integration/java/pom.xml.
type Release string

// The releases under test.
const (
	Redisson3_17 Release = "3.17.7" // MarshallingCodec is the default.
	Redisson3_21 Release = "3.21.0" // The last with the old entry layout.
	Redisson3_52 Release = "3.52.0" // The last of version 3.
	Redisson4_8  Release = "4.8.0"  // Has Jackson 3 codecs, and no MarshallingCodec.
)

// These are not among [Releases]. Each serves the test of one quirk.
const (
	Redisson3_19 Release = "3.19.0" // Kryo5Codec writes a UUID field by field.
	Redisson3_24 Release = "3.24.3" // LZ4CodecV2 writes LZ4 frames.
	Redisson4_3  Release = "4.3.1"  // TypedJsonJacksonCodec requires the class of a UUID.
)

// Releases returns the releases under test, oldest first.
func Releases() []Release {
	return []Release{Redisson3_17, Redisson3_21, Redisson3_52, Redisson4_8}
}

// Program is a folder of Java sources, compiled against one release.
type Program struct {
	classpath string
}

// Classes returns the folder that holds the program's class files.
func (p *Program) Classes() string { return filepath.SplitList(p.classpath)[0] }

// Compile compiles every .java file under dir against the release, its codecs'
// libraries and integration/java/support, unless the cache already holds the
// result. The flags are javac's.
func Compile(tb TB, release Release, dir string, flags ...string) *Program {
	tb.Helper()
	program, err := compile(release, dir, flags...)
	if err != nil {
		tb.Fatalf("javapeer: compile %s against Redisson %s: %v", dir, release, err)
	}
	return program
}

func compile(release Release, dir string, flags ...string) (*Program, error) {
	jars, err := FetchJars(release)
	if err != nil {
		return nil, err
	}
	root, err := javaDir()
	if err != nil {
		return nil, err
	}
	// The support classes get a folder of their own, since tests read a program's as an app's.
	classpath := filepath.Join(jars, "*")
	if classpath, err = javac(filepath.Base(jars), filepath.Join(root, "support"), classpath); err != nil {
		return nil, err
	}
	if classpath, err = javac(filepath.Base(jars), dir, classpath, flags...); err != nil {
		return nil, err
	}
	return &Program{classpath: classpath}, nil
}

// javac returns the classpath with the classes of the sources under dir in front.
func javac(label, dir, classpath string, flags ...string) (string, error) {
	sources, err := javaFiles(dir)
	if err != nil {
		return "", err
	}
	classes, err := buildcache.Dir("java/classes", label+strings.Join(flags, ""), sources, func(out string) error {
		return run("javac", slices.Concat([]string{
			"--release", "17", "-encoding", "UTF-8", "-proc:none", "-cp", classpath, "-d", out,
		}, flags, sources)...)
	})
	return classes + string(os.PathListSeparator) + classpath, err
}

// FetchJars returns the directory that holds the jars of a release and of its
// codecs, and gets them from Maven Central if the cache lacks them.
func FetchJars(release Release) (string, error) {
	dir, err := javaDir()
	if err != nil {
		return "", err
	}
	return fetch(string(release), filepath.Join(dir, "pom.xml"), "--activate-profiles", string(release))
}

// FetchDependencies is [FetchJars] for the dependencies of any pom.
func FetchDependencies(pom string) (string, error) { return fetch("other", pom) }

func fetch(label, pom string, flags ...string) (string, error) {
	return buildcache.Dir("java/jars", label, []string{pom}, func(out string) error {
		return run("mvn", append(flags, "--batch-mode", "--quiet", "--file", pom,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies", "-DoutputDirectory="+out)...)
	})
}

// javaDir asks the go command, which knows the answer from a nested module too.
var javaDir = sync.OnceValues(func() (string, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/rdelay/rdelay").Output()
	if err != nil {
		return "", fmt.Errorf("find the module's root with go list: %w", err)
	}
	return filepath.Join(strings.TrimSpace(string(root)), "integration", "java"), nil
})

func javaFiles(dir string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".java" {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

func run(tool string, args ...string) error {
	cmd, err := command(tool, args...)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, output)
	}
	return nil
}

func command(tool string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(tool, args...)
	if cmd.Err != nil {
		return nil, fmt.Errorf("%w; install it with ./test.sh or: apt-get install default-jdk-headless maven", cmd.Err)
	}
	cmd.SysProcAttr = dieWithParent()
	return cmd, nil
}
