package main

import (
	"slices"
	"time"
)

// table heads a group of scenarios in the report.
type table string

const (
	cancelTable     table = "Cancelling at any age"
	latenessTable   table = "Lateness"
	drainTable      table = "Draining a backlog"
	throughputTable table = "Offering and consuming"
	responseTable   table = "Response times"
	groupTable      table = "Worker groups"
	networkTable    table = "Distant servers and large items"
	replicaTable    table = "With a replica"
	toolTable       table = "Tools on long queues"
	idleTable       table = "Idle"
)

type scenario struct {
	name       string
	table      table
	about      string
	contenders []contender
	work       work
}

func scenarios() []scenario {
	const s = time.Second
	var (
		alone     = []contender{ours}
		withBull  = []contender{ours, bullMQ}
		withFloor = []contender{ours, redisson, plain, floor}
		// The floor has no answer to a list that is out of order.
		queues = []contender{ours, redisson, plain}
		// The plain way is late by its poll, whatever the queue holds.
		pair = []contender{ours, redisson}
		// Redisson has no ids, and its remove reads the whole list within one script.
		withIDs = []contender{ours, plain, floor}
	)
	return slices.Concat(javaKeyScenarios(), costScenarios(), replicaScenarios(), []scenario{
		{"cancel-fixed", cancelTable, "One delay, 2,000/s", withBull, orders{pending: openOrders, perSecond: 2000, window: 5 * s}.pay},
		{"cancel-fixed-8", cancelTable, "The same from 8 clients", alone, orders{pending: openOrders, perSecond: 2000, clients: 7, window: 5 * s}.pay},
		{"cancel-fixed-32", cancelTable, "The same from 32 clients", alone, orders{pending: openOrders, perSecond: 2000, clients: 31, window: 5 * s}.pay},
		{"cancel-fixed-50k", cancelTable, "One delay, 2,000/s among 50,000", alone, orders{pending: 50_000, perSecond: 2000, window: 5 * s}.pay},
		{"cancel-fixed-5m", cancelTable, "One delay, 2,000/s among 5,000,000", alone, orders{pending: 5_000_000, perSecond: 2000, window: 5 * s}.pay},
		{"cancel-fixed-64", cancelTable, "One delay, cancels alone from 64 callers", alone, orders{pending: openOrders, callers: 64, window: 3 * s}.pay},
		{"cancel-4k", cancelTable, "One delay, 500/s among 200,000 of 4 KiB", alone, orders{pending: 200_000, padding: 4096 - payloadSize, perSecond: 500, window: 5 * s}.pay},
		{"cancel-lone", cancelTable, "One delay, 25/s", alone, orders{pending: openOrders, perSecond: 25, window: 4 * s}.pay},
		{"cancel-mixed", cancelTable, "Mixed delays, 1,000/s", alone, orders{pending: openOrders, mixed: true, perSecond: 1000, settle: steadySettle, window: 8 * s}.pay},
		{"cancel-nolist", cancelTable, "No order list, mixed delays, 5,000/s", alone, orders{pending: openOrders, mixed: true, noList: true, perSecond: 5000, window: 5 * s}.pay},
		{"cancel-nolist-64", cancelTable, "No order list, one delay, cancels alone from 64 callers", withBull, orders{pending: openOrders, tied: true, noList: true, callers: 64, window: 3 * s}.pay},
		{"remove-1000", cancelTable, "1,000 Remove calls at once", alone, removing},

		{"lateness", latenessTable, "1,000 items over 10 s", withFloor, scattered(0, 10*s)},
		{"behind-10k", latenessTable, "300 over 3 s, behind 10,000 distant", pair, scattered(10_000, 3*s)},
		{"behind-100k", latenessTable, "300 over 3 s, behind 100,000 distant", pair, scattered(100_000, 3*s)},
		{"behind-1m", latenessTable, "1,000 over 10 s, behind 1,000,000 distant", queues, scattered(1_000_000, 10*s)},
		{"steady-10k", latenessTable, "200/s in and out of 10,000", pair, steady(10_000, 5*s)},
		{"steady-100k", latenessTable, "200/s in and out of 100,000", pair, steady(100_000, 5*s)},
		{"steady-1m", latenessTable, "200/s in and out of 1,000,000", queues, steady(1_000_000, 9*s)},
		{"debounce", latenessTable, "200/s out of 500,000, beside a debounce", alone, debouncing},
		{"short-fixed-1m", latenessTable, "2,000/s at 10 s, behind 1,000,000", pair, shortDelays(10*s, 10*s)},
		{"short-random-1m", latenessTable, "2,000/s at 1 to 10 s, behind 1,000,000", pair, shortDelays(s, 10*s)},

		{"drain-ordered-10k", drainTable, "10,000 in offer order", withFloor, draining(10_000, inOfferOrder)},
		{"drain-ordered-100k", drainTable, "100,000 in offer order", withFloor, draining(100_000, inOfferOrder)},
		{"drain-ordered-1m", drainTable, "1,000,000 in offer order", withFloor, draining(1_000_000, inOfferOrder)},
		{"drain-shuffled-10k", drainTable, "10,000 shuffled", queues, draining(10_000, shuffled)},
		{"drain-shuffled-100k", drainTable, "100,000 shuffled", queues, draining(100_000, shuffled)},
		{"drain-shuffled-1m", drainTable, "1,000,000 shuffled", queues, draining(1_000_000, shuffled)},
		{"drain-tied-100k", drainTable, "100,000 with one due time", queues, draining(100_000, tied)},

		{"offer-1", throughputTable, "Offer from one caller", withFloor, offering(1, 2*s)},
		{"offer-64", throughputTable, "Offer from 64 callers", withFloor, offering(64, 2*s)},
		{"offer-keyed-64", throughputTable, "Keyed offers from 64 callers", withBull, offeringAs(job{producers: 64, offerFor: 3 * s, keyed: true})},
		{"offer-nolist-64", throughputTable, "The same with no order list", alone, withoutList(offeringAs(job{producers: 64, offerFor: 3 * s, keyed: true}))},
		{"take-64", throughputTable, "Take from 64 callers", []contender{ours, redisson, floor}, consuming(false)},
		{"worker-64", throughputTable, "64 no-op handlers, against Redisson's take", []contender{ours, redisson, bullMQ}, consuming(true)},
		{"batch-100", throughputTable, "No-op handlers of batches of 100", alone, batching},
		{"group-100", throughputTable, "64 no-op handlers over 100 queues", alone, consumingMany},
		{"busy-offer", throughputTable, "Offer from 8 callers in a busy process", []contender{ours, plain}, offeringWhileBusy},
		{"busy-worker", throughputTable, "8 no-op handlers in a busy process", alone, workingWhileBusy},

		{"cancel-recent", responseTable, "Cancel by ID, one at a time, in the newest 10,000 of 100,000", withIDs, cancelling(100_000)},
		{"worker-wake", responseTable, "From a push to an idle handler or take", []contender{ours, redisson, floor}, waking},
		{"batch-lone", responseTable, "One item for a batch of 100, beyond its wait of 20 ms", alone, batchingAlone},
		{"in-flight-1", responseTable, "Between handlers, from 3 clients with one in flight", alone, oneAtATime},
		{"take-cancel", responseTable, "From cancelling a Take to its return", alone, abandoning},

		{"group-quiet", groupTable, "One quiet queue among 1,000 idle", alone, quietAmongMany(0)},
		{"group-flooded", groupTable, "The same beside a flooded queue", alone, quietAmongMany(300_000)},
		{"group-limit", groupTable, "50 a second, from 2 clients and 10 queues", alone, limiting},

		{"far-worker", networkTable, "8 no-op handlers beside 1,000 idle queues", alone, workingFromAfar},
		{"far-steady-1m", networkTable, "200/s in and out of 1,000,000 shuffled", alone, sortingFromAfar},
		{"sizes", networkTable, "Payloads of 64 bytes to 1 MiB", alone, mixingSizes},

		{"doctor-1m", toolTable, "doctor on 1,000,000", alone, checking(1_000_000)},
		{"doctor-10m", toolTable, "doctor on 10,000,000", alone, checking(10_000_000)},
		{"list-off-1m", toolTable, "order-list off on 1,000,000", alone, turningOff(1_000_000)},
		{"list-off-10m", toolTable, "order-list off on 10,000,000", alone, turningOff(10_000_000)},
		{"export-ready-1m", toolTable, "Export of 1,000,000 ready", alone, exportingReady(1_000_000)},
		{"export-ready-10m", toolTable, "Export of 10,000,000 ready", alone, exportingReady(10_000_000)},
		{"list-on-1m", toolTable, "order-list on, on 1,000,000, beside 18 removes a second as Java's", alone, turningOn},

		{"idle", idleTable, "One waiting take, and 10,000 distant items", queues, idling},
		{"idle-1k", idleTable, "1,000 open queues", alone, opening(1000)},
		{"idle-10k", idleTable, "10,000 open queues", alone, opening(10_000)},
		{"idle-group-1k", idleTable, "1,000 queues in a group", alone, grouping(1000)},
		{"idle-group-10k", idleTable, "10,000 queues in a group", alone, grouping(10_000)},
		{"idle-sentinel", idleTable, "A waiting worker under Sentinel, for 8 s", alone, idlingUnderSentinel},
	})
}

// narrow returns the scenarios with only the contenders to keep, and none that has none.
func narrow(keep func(scenario, contender) bool) []scenario {
	var kept []scenario
	for _, s := range scenarios() {
		s.contenders = slices.DeleteFunc(slices.Clone(s.contenders), func(who contender) bool { return !keep(s, who) })
		if len(s.contenders) > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}
