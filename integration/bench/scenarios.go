package main

import "time"

// table heads a group of scenarios in the report.
type table string

const (
	latenessTable   table = "Lateness"
	drainTable      table = "Draining a backlog"
	throughputTable table = "Offering and consuming"
	responseTable   table = "Response times"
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
		// The floor has no answer to a list that is out of order.
		queues = []contender{ours, redisson, plain}
		// Redisson has no ids, and its remove reads the whole list within one script.
		withIDs = []contender{ours, plain, floor}
	)
	return []scenario{
		{"lateness", latenessTable, "1,000 items over 10 s", everyone, scattered(0, 10*s)},
		{"behind-10k", latenessTable, "300 over 3 s, behind 10,000 distant", queues, scattered(10_000, 3*s)},
		{"behind-100k", latenessTable, "300 over 3 s, behind 100,000 distant", queues, scattered(100_000, 3*s)},
		{"behind-1m", latenessTable, "1,000 over 10 s, behind 1,000,000 distant", queues, scattered(1_000_000, 10*s)},
		{"steady-10k", latenessTable, "200/s in and out of 10,000", queues, steady(10_000, 5*s)},
		{"steady-100k", latenessTable, "200/s in and out of 100,000", queues, steady(100_000, 5*s)},
		{"steady-1m", latenessTable, "200/s in and out of 1,000,000", queues, steady(1_000_000, 9*s)},
		{"short-fixed-1m", latenessTable, "2,000/s at 10 s, behind 1,000,000", queues, shortDelays(10*s, 10*s)},
		{"short-random-1m", latenessTable, "2,000/s at 1 to 10 s, behind 1,000,000", queues, shortDelays(s, 10*s)},

		{"drain-ordered-10k", drainTable, "10,000 in offer order", everyone, draining(10_000, inOfferOrder)},
		{"drain-ordered-100k", drainTable, "100,000 in offer order", everyone, draining(100_000, inOfferOrder)},
		{"drain-ordered-1m", drainTable, "1,000,000 in offer order", everyone, draining(1_000_000, inOfferOrder)},
		{"drain-shuffled-10k", drainTable, "10,000 shuffled", queues, draining(10_000, shuffled)},
		{"drain-shuffled-100k", drainTable, "100,000 shuffled", queues, draining(100_000, shuffled)},
		{"drain-shuffled-1m", drainTable, "1,000,000 shuffled", queues, draining(1_000_000, shuffled)},
		{"drain-tied-100k", drainTable, "100,000 with one due time", queues, draining(100_000, tied)},

		{"offer-1", throughputTable, "Offer from one caller", everyone, offering(1, 2*s)},
		{"offer-64", throughputTable, "Offer from 64 callers", everyone, offering(64, 2*s)},
		{"take-64", throughputTable, "Take from 64 callers", []contender{ours, redisson, floor}, consuming(false)},
		{"worker-64", throughputTable, "64 no-op handlers, against Redisson's take", []contender{ours, redisson}, consuming(true)},

		{"cancel-10k", responseTable, "Cancel one among 10,000", withIDs, cancelling(10_000)},
		{"cancel-100k", responseTable, "Cancel one of the newest 10,000 among 100,000", withIDs, cancelling(100_000)},
		{"cancel-1m", responseTable, "Cancel one of the newest 10,000 among 1,000,000", withIDs, cancelling(1_000_000)},
		{"worker-wake", responseTable, "From a push to an idle handler or take", []contender{ours, redisson, floor}, waking},
		{"take-cancel", responseTable, "From cancelling a Take to its return", []contender{ours}, abandoning},

		{"idle", idleTable, "One waiting take, and 10,000 distant items", queues, idling},
	}
}
