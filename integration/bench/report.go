package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

var tables = []struct {
	title table
	notes string
}{
	{cancelTable, "Keyed orders are cancelled at random among 500,000 pending. " +
		"At a given rate there is a new offer for each cancel, and each request has a goroutine and is timed from when it was to start. " +
		"Callers only cancel. The orders of `cancel-nolist-64` were offered at full speed, so a hundred share each due time. " +
		"Mixed delays are spread over a day. Their order list starts out shuffled, so `cancel-mixed` reports its first 3 s apart. " +
		"In the `java-keys` rows the clients have a key function, and Java's part is played by its commands, sent bare. " +
		"`remove-1000` removes by value what Java offered. " +
		"Go MB is the peak of the whole benchmark's heap goal, which is never under 4 MB, plus its stacks."},
	{costTable, "The cost is Redis's processor time from `INFO cpu`, network included, divided by the items. " +
		"Single calls run beside 50,000 pending items. In `cost-life` one process offers with a delay of 0.5 s, and has 8 handlers."},
	{latenessTable, "Lateness runs from the call of offer, plus the delay, to the return of the contender's own take. " +
		"Redisson rounds due times down to the millisecond, so it can be that much early. " +
		"Overdue items had not arrived 1.2 s after the window; they count as arriving then, which makes a figure a lower bound (≥). " +
		"A stalled contender also makes fewer offers. " +
		"The steady and debounce rows leave out the first 3 s, and are caught up at the last arrival that is over 100 ms late. " +
		"The debounce replaces one key every 50 ms, with a delay of a day."},
	{drainTable, "From opening the queue until the ready list holds every item. " +
		"† is the rate over the first 5 s or so. Redisson speeds up as its list shrinks, so over a whole drain it would average up to twice that."},
	{throughputTable, "Each caller waits for one call before it makes the next. The floor does not share calls, so rdelay can pass it. " +
		"A busy process has four goroutines spinning on two processors; the plain way's offer is one bare command."},
	{responseTable, "Redisson cannot cancel by id."},
	{groupTable, "A group has 64 handlers. The times run from an item's due time to its handler, for 500 items in 5 s. " +
		"The flooded queue's handlers take 2 ms. The limit's rate leaves out the first 50 items, and its busiest second does not."},
	{networkTable, "In the `far` rows a proxy adds 30 ms to each round trip. Two trips an item would allow `far-worker` 133 a second. " +
		"`far-steady-1m` has 64 takers, and its lateness includes the wait for the first sort. " +
		"`sizes` offers, lists, cancels, transfers and consumes runs of small items that are followed by 64 of 1 MiB, and then random sizes."},
	{replicaTable, "The replica shares the two cores. Each caller waits for one call before it makes the next, and cancels take the newest item first."},
	{toolTable, "Each runs through package `admin`, on items of 64 bytes."},
	{idleTable, "Commands within scripts count too. Queues are opened one after the other. " +
		"A group has started when it has handled one item of each queue. Redis's CPU is that of the idle time afterwards."},
}

// describe says how results were measured.
func (s setup) describe(out io.Writer, r results) {
	var repeats []int
	for _, scenario := range r.scenarios() {
		for _, who := range scenario.contenders {
			repeats = append(repeats, len(r[scenario.name][who]))
		}
	}
	if len(repeats) == 0 {
		return
	}
	fmt.Fprintf(out, "%s; Redis %s on loopback, without persistence", s.Machine, s.Redis)
	if s.Redisson != "" {
		fmt.Fprintf(out, "; Redisson %s, warmed up", s.Redisson)
	}
	if s.BullMQ != "" {
		fmt.Fprintf(out, "; BullMQ %s, warmed up", s.BullMQ)
	}
	fmt.Fprintf(out, ". Payloads have %d bytes. Runs of each: %d", payloadSize, slices.Min(repeats))
	if most := slices.Max(repeats); most > slices.Min(repeats) {
		fmt.Fprintf(out, " to %d", most)
	}
	if slices.Max(repeats) > 1 {
		fmt.Fprint(out, ", and figures are medians")
	}
	fmt.Fprintln(out, ".")
	if s.Shrink > 1 {
		fmt.Fprintf(out, "\n**Sizes and durations were divided by %d, so these figures say nothing of the targets.**\n", s.Shrink)
	}
}

func (b *bench) report(out io.Writer) {
	r, chosen := b.results, b.results.scenarios()
	b.setup.describe(out, r)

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
	heads = []string{"Scenario", "Contender", "Runs"}
	type key struct {
		scenario string
		who      contender
	}
	var keys []key
	for _, s := range group {
		label := fmt.Sprintf("`%s`: %s", s.name, s.about)
		for _, who := range s.contenders {
			keys, rows = append(keys, key{s.name, who}), append(rows, []string{label, string(who), strconv.Itoa(len(r[s.name][who]))})
			label = ""
		}
	}
	for _, m := range columns {
		heads = addColumn(heads, rows, string(m), func(i int) (reading, bool) { return r.get(keys[i].scenario, keys[i].who, m) })
	}
	return heads, rows
}

// addColumn adds a cell to each row, unless none has a reading, and returns the heads.
func addColumn(heads []string, rows [][]string, head string, readingOf func(row int) (reading, bool)) []string {
	cells := make([]string, len(rows))
	for i := range rows {
		if got, ok := readingOf(i); ok {
			cells[i] = got.String()
		}
	}
	if cmp.Or(cells...) == "" {
		return heads
	}
	for i, cell := range cells {
		rows[i] = append(rows[i], cell)
	}
	return append(heads, head)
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
