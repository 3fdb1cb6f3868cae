package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// row is one figure of the manual, for each peer that has it.
type row struct {
	label, scenario string
	metric          metric
}

// section is a table of the manual.
type section struct {
	title string
	rows  []row
	notes string
}

// manualPeers are the contenders that a user might choose.
var (
	manualPeers = []contender{ours, redisson, bullMQ}
	peerNames   = map[contender]string{ours: "rdelay", redisson: "Redisson", bullMQ: "BullMQ"}
)

var manual = []section{
	{"Lateness", []row{
		{"1,000 items over 10 s: p99, ms", "lateness", p99},
		{"The same behind 1,000,000 distant items", "behind-1m", p99},
		{"200 a second through 100,000, in no order", "steady-100k", p99},
		{"2,000 a second with random delays, behind 1,000,000", "short-random-1m", p99},
		{"Seconds to catch up with 1,000,000 in no order", "steady-1m", caughtUp},
	}, "Lateness runs from the call of offer, plus the delay, to the return of take. ≥ marks a run that ended before every item had arrived."},

	{"Draining a backlog", []row{
		{"1,000,000 in offer order: items a second", "drain-ordered-1m", drainRate},
		{"100,000 in no order", "drain-shuffled-100k", drainRate},
		{"1,000,000 in no order", "drain-shuffled-1m", drainRate},
	}, "From opening the queue until every item is ready. † is the rate of the first 5 s; a whole drain would average up to twice that."},

	{"Offering and consuming", []row{
		{"Offers from one caller, a second", "offer-1", callRate},
		{"From 64 callers", "offer-64", callRate},
		{"The same with keys", "offer-keyed-64", callRate},
		{"Offers that a replica confirms, from 64 callers", "confirmed-offer-64", callRate},
		{"Offers from 8 callers, with every processor busy", "busy-offer", callRate},
		{"Takes from 64 callers", "take-64", callRate},
		{"64 handlers that do nothing", "worker-64", callRate},
		{"The same over 100 queues", "group-100", callRate},
		{"Handlers of batches of 100", "batch-100", callRate},
	}, "Each caller waits for one call before it makes the next. Redisson has no workers, so its figure for handlers is that of `take`."},

	{"What an item costs Redis", []row{
		{"An offer: µs", "cost-offer", itemCost},
		{"An offer with a key, order list off", "cost-offer-keyed", itemCost},
		{"A cancel by key, order list off", "cost-cancel", itemCost},
		{"Offer, transfer, handle and acknowledge, 200 a second", "cost-life", itemCost},
		{"Bytes for an item with a key, order list off", "cost-memory", itemBytes},
	}, "The time is Redis's processor time, network included, with one call at a time."},

	{"Cancelling at any age", []row{
		{"200 a second among 200,000 of Java's items, from 16 clients: p99, ms", "java-keys", p99},
		{"Redis busy meanwhile, %", "java-keys", redisCPU},
		{"Seconds from `Open` to the first of those cancels", "java-keys-start", startTime},
		{"The same in a second process", "java-keys-start", secondStart},
		{"25 a second among 500,000: p99, ms", "cancel-lone", p99},
		{"2,000 a second among 500,000: p99, ms", "cancel-fixed", p99},
		{"Redis busy meanwhile, %", "cancel-fixed", redisCPU},
		{"The same from 32 clients: p99, ms", "cancel-fixed-32", p99},
		{"500 a second among 200,000 of 4 KiB: p99, ms", "cancel-4k", p99},
		{"5,000 a second, order list off: p99, ms", "cancel-nolist", p99},
		{"Redis busy meanwhile, %", "cancel-nolist", redisCPU},
		{"Cancels alone from 64 callers, order list off, a second", "cancel-nolist-64", cancelRate},
	}, "Items are cancelled by key, at random. At a given rate there is a new offer for each cancel, and a request is timed from when it was to start. " +
		"Java's offers are its commands, sent bare."},

	{"Tools on long queues", []row{
		{"`doctor` on 1,000,000: seconds", "doctor-1m", duration},
		{"On 10,000,000", "doctor-10m", duration},
		{"`order-list off` on 10,000,000", "list-off-10m", duration},
		{"`order-list on` on 1,000,000", "list-on-1m", duration},
		{"Export of 10,000,000 ready items", "export-ready-10m", duration},
	}, ""},

	{"Idle", []row{
		{"10,000 open queues: Redis busy, %", "idle-10k", redisCPU},
		{"Seconds to open them", "idle-10k", startTime},
		{"Go's memory, MB", "idle-10k", goMemory},
		{"1,000 queues in a worker group: Redis busy, %", "idle-group-1k", redisCPU},
		{"Connections", "idle-group-1k", connections},
	}, ""},
}

func inManual(s scenario, who contender) bool {
	return slices.Contains(manualPeers, who) && slices.ContainsFunc(manual, func(in section) bool {
		return slices.ContainsFunc(in.rows, func(r row) bool { return r.scenario == s.name })
	})
}

// generatedMarker starts the part of a page that the benchmark writes, which runs to its end.
const generatedMarker = "<!-- The benchmark's -docs flag writes the rest of this page. -->\n"

// rewriteDocs puts the main figures into a page of the manual, and the chart beside it.
func (b *bench) rewriteDocs(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	prose, _, ok := strings.Cut(string(page), generatedMarker)
	if !ok {
		return fmt.Errorf("%s lacks the line %q", path, generatedMarker)
	}
	shown := results{}
	for _, s := range narrow(inManual) {
		for _, who := range s.contenders {
			shown.set(s.name, who, b.results[s.name][who])
		}
	}
	text := bytes.NewBufferString(prose + generatedMarker + "\n")
	b.setup.describe(text, shown)
	for _, s := range manual {
		heads, rows, err := s.tabulate(shown)
		if err != nil {
			return err
		}
		printTable(text, s.title, heads, rows, s.notes)
	}
	return errors.Join(
		os.WriteFile(path, text.Bytes(), 0o644),
		os.WriteFile(strings.TrimSuffix(path, ".md")+".svg", drawChart(shown), 0o644))
}

func (s section) tabulate(r results) (heads []string, rows [][]string, err error) {
	heads = []string{"Work", "Scenario"}
	for _, row := range s.rows {
		if _, ok := r.get(row.scenario, ours, row.metric); !ok {
			return nil, nil, fmt.Errorf("the manual needs %q of %s, which was not measured", row.metric, row.scenario)
		}
		rows = append(rows, []string{row.label, "`" + row.scenario + "`"})
	}
	for _, who := range manualPeers {
		heads = addColumn(heads, rows, peerNames[who], func(i int) (reading, bool) { return r.get(s.rows[i].scenario, who, s.rows[i].metric) })
	}
	return heads, rows, nil
}
