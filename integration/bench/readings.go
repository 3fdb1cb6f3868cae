package main

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// metric is a column's heading.
type metric string

const (
	drainRate      metric = "Moved/s"
	callRate       metric = "Items/s"
	cancelRate     metric = "Cancels/s"
	settlingWorst  metric = "Max at first ms"
	offerP99       metric = "Offer p99 ms"
	p50            metric = "p50 ms"
	p99            metric = "p99 ms"
	worst          metric = "Max ms"
	early          metric = "Early"
	overdue        metric = "Overdue"
	caughtUp       metric = "Caught up s"
	idleRate       metric = "Commands/s"
	duration       metric = "Takes s"
	redisTime      metric = "Redis CPU s"
	startTime      metric = "Start s"
	connections    metric = "Connections"
	newConnections metric = "New connections"
	busiestSecond  metric = "Most in 1 s"
	longestCall    metric = "Longest call ms"
	pingP99        metric = "PING p99 ms"
	redisCPU       metric = "Redis CPU %"
	redisMemory    metric = "Redis MB"
	goMemory       metric = "Go MB"
)

var columns = []metric{
	itemCost, itemBytes, drainRate, callRate, cancelRate, p50, p99, worst, settlingWorst, offerP99, early, overdue, caughtUp, idleRate,
	busiestSecond, duration, redisTime, startTime, secondStart, connections, newConnections, longestCall, pingP99, redisCPU, redisMemory, goMemory,
}

// kind says how a reading's value stands to the truth.
type kind int

const (
	exact   kind = iota
	below        // the truth is less
	atLeast      // the trial ended before the truth was known
	partial      // a rate over the work's beginning
)

type reading struct {
	Value float64
	Kind  kind `json:",omitempty"`
}

func millis(d time.Duration) reading { return reading{Value: d.Seconds() * 1000} }

func perSecond(n int, d time.Duration) reading { return reading{Value: float64(n) / d.Seconds()} }

func (r reading) String() string {
	return map[kind]string{below: "<", atLeast: "≥"}[r.Kind] + figure(r.Value) + map[kind]string{partial: "†"}[r.Kind]
}

// figure has three significant digits, but keeps whole numbers whole.
func figure(value float64) string {
	if math.Abs(value) < 100 {
		return strconv.FormatFloat(math.Round(value*1000)/1000, 'g', 3, 64)
	}
	digits := strconv.FormatFloat(value, 'f', 0, 64)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// percentile is by nearest rank.
func percentile(samples []time.Duration, p int) time.Duration {
	slices.Sort(samples)
	return samples[(len(samples)*p+99)/100-1]
}

// readings are one trial's.
type readings map[metric]reading

func (r readings) setPercentiles(samples []time.Duration, k kind) {
	for m, p := range map[metric]int{p50: 50, p99: 99, worst: 100} {
		r[m] = reading{millis(percentile(samples, p)).Value, k}
	}
}
