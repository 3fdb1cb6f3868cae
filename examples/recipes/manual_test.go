package recipes

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func read(path string) string { return string(te.Must(os.ReadFile(path))) }

func goBlocks(page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheManualShowsTheTestedCode(t *testing.T) {
	function := regexp.MustCompile(`(?ms)^func .*?^}\n`)
	var shown []string
	for _, page := range []string{"cancelling", "production", "patterns", "repeats", "recipes"} {
		for _, block := range goBlocks("../../docs/" + page + ".md") {
			shown = append(shown, function.FindAllString(block, -1)...)
		}
	}
	tested := function.FindAllString(read("recipes.go"), -1)
	te.Equal(t, "the pages' functions", slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(tested)))
}

func TestTheReadmesProgramClosesAnOrder(t *testing.T) {
	const address = `"localhost:6379"`
	before, after, found := strings.Cut(goBlocks("../../README.md")[0], address)
	if !found {
		t.Fatal("the program does not name " + address)
	}
	source, program := filepath.Join(t.TempDir(), "main.go"), filepath.Join(t.TempDir(), "program")
	te.OK(t, os.WriteFile(source, []byte(before+`"`+te.Server(t)+`"`+after), 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	run := exec.CommandContext(t.Context(), program)
	run.Stderr = t.Output()
	stdout := te.Must(run.StdoutPipe())
	te.OK(t, run.Start())
	te.Equal(t, "the output", te.Must(bufio.NewReader(stdout).ReadString('\n')), "closing order-42\n")
	te.OK(t, run.Process.Signal(os.Interrupt))
	te.OK(t, run.Wait())
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := append(te.Must(filepath.Glob("../../docs/*.md")), te.Must(filepath.Glob("../../*.md"))...)
	pages = append(pages, te.Must(filepath.Glob("../*/README.md"))...)
	links, code := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile("`[^`]*`")
	for _, page := range pages {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(prose(page), ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !anchors(target)[link[2]] {
				t.Errorf("%s: %s has no heading %s", page, link[1], link[2])
			}
		}
	}
}

func prose(page string) string {
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(read(page), "")
}

// anchors names a page's headings as GitHub does.
func anchors(page string) map[string]bool {
	names := map[string]bool{}
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose(page), -1) {
		name := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names[strings.ReplaceAll(name, " ", "-")] = true
	}
	return names
}
