package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

var tables = []struct {
	title table
	notes string
}{
	{latenessTable, "Lateness runs from the call of offer, plus the delay, to the return of the contender's own take. " +
		"Redisson rounds due times down to the millisecond, so it can be that much early. " +
		"Overdue items had not arrived 1.2 s after the window; they count as arriving then, which makes a figure a lower bound (≥). " +
		"A stalled contender also makes fewer offers. " +
		"The steady rows leave out the first 3 s, and are caught up at the last arrival that is over 100 ms late."},
	{drainTable, "From opening the queue until the ready list holds every item. " +
		"† is the rate over the first 5 s or so. Redisson speeds up as its list shrinks, so over a whole drain it would average up to twice that. " +
		"Go MB is the peak of the whole benchmark's heap goal, which is never under 4 MB, plus its stacks."},
	{throughputTable, "Each caller waits for one call before it makes the next. The floor does not share calls, so rdelay can pass it."},
	{responseTable, "Redisson cannot cancel by id."},
	{idleTable, "Commands within scripts count too."},
}

func (b *bench) report(out io.Writer, chosen []scenario, r results, repeat int) {
	fmt.Fprintf(out, "%s, %d cores, %s/%s; %s; Redis %s on loopback, without persistence", processor(), runtime.NumCPU(),
		runtime.GOOS, runtime.GOARCH, runtime.Version(), b.redisVersion)
	if b.jvm != nil {
		fmt.Fprintf(out, "; Redisson %s on Java %s, warmed up", javapeer.Redisson4_8, strings.Trim(b.javaVersion, `"`))
	}
	fmt.Fprintf(out, ". Payloads have %d bytes. Runs of each: %d, and figures are medians.\n", payloadSize, repeat)
	if b.shrink > 1 {
		fmt.Fprintf(out, "\n**Sizes and durations were divided by %d, so these figures say nothing of the targets.**\n", b.shrink)
	}

	var rows [][]string
	for _, t := range targets() {
		if v, ok := t.judge(r, t.scenario); ok {
			rows = append(rows, []string{t.scenario, t.promise, v.measured, map[bool]string{true: "yes", false: "**no**"}[v.holds]})
		}
	}
	printTable(out, "Targets", []string{"Scenario", "Target", "Measured", "Holds"}, rows, "")

	for _, t := range tables {
		group := slices.DeleteFunc(slices.Clone(chosen), func(s scenario) bool { return s.table != t.title })
		heads, rows := tabulate(group, r)
		printTable(out, string(t.title), heads, rows, t.notes)
	}
}

// tabulate has a column for each metric that any of the scenarios measured.
func tabulate(group []scenario, r results) (heads []string, rows [][]string) {
	heads = []string{"Scenario", "Contender"}
	var keys []row
	for _, s := range group {
		label := fmt.Sprintf("`%s`: %s", s.name, s.about)
		for _, who := range s.contenders {
			keys, rows = append(keys, row{s.name, who}), append(rows, []string{label, string(who)})
			label = ""
		}
	}
	for _, m := range columns {
		cells := make([]string, len(keys))
		for i, key := range keys {
			if got, ok := r.get(key.scenario, key.who, m); ok {
				cells[i] = got.String()
			}
		}
		if cmp.Or(cells...) == "" {
			continue
		}
		heads = append(heads, string(m))
		for i, cell := range cells {
			rows[i] = append(rows[i], cell)
		}
	}
	return heads, rows
}

func printTable(out io.Writer, title string, heads []string, rows [][]string, notes string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|---|---|%s\n", title, strings.Join(heads, " | "), strings.Repeat("--:|", len(heads)-2))
	for _, cells := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
	if notes != "" {
		fmt.Fprintf(out, "\n%s\n", notes)
	}
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		return string(model[1])
	}
	return "Unknown processor"
}
