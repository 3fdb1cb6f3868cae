package main

import (
	"fmt"
	"strings"
)

// target is a promise about rdelay. judge reports false if the run did not measure it.
type target struct {
	scenario, promise string
	judge             func(r results, scenario string) (verdict, bool)
}

type verdict struct {
	measured string
	holds    bool
}

func targets() []target {
	return []target{
		{"any", "never early", highest(early, 0)},
		{"lateness", "p99 at most a sixth of Redisson's", againstRedisson(p99, func(ratio float64) bool { return ratio <= 1.0/6 })},
		{"behind-1m", "p99 at most 10 ms", atMost(p99, 10)},
		{"steady-1m", "caught up 3 s after the start", atMost(caughtUp, 3)},
		{"steady-1m", "then p99 at most 15 ms", atMost(p99, 15)},
		{"steady-1m", "on at most 15% of Redis's CPU", atMost(redisCPU, 15)},
		faster("drain-shuffled-100k", drainRate, 120),
		faster("drain-tied-100k", drainRate, 120),
		faster("drain-shuffled-1m", drainRate, 1500),
		faster("drain-ordered-1m", drainRate, 1.5),
		faster("offer-64", callRate, 6),
		faster("offer-1", callRate, 1),
		faster("take-64", callRate, 2),
		faster("worker-64", callRate, 2),
		{"any", "longest Redis call at most 25 ms", highest(longestCall, 25)},
		{"cancel-1m", "p99 at most 2 ms", atMost(p99, 2)},
		{"drain-shuffled-1m", "Go memory under 50 MB, and as for 100,000 to within 1 MB", flatMemory},
		{"drain-ordered-1m", "Go memory under 50 MB, and as for 100,000 to within 1 MB", flatMemory},
		{"worker-wake", "p99 at most 5 ms", atMost(p99, 5)},
		{"take-cancel", "at most 50 ms", atMost(worst, 50)},
	}
}

func atMost(m metric, limit float64) func(results, string) (verdict, bool) {
	return func(r results, scenario string) (verdict, bool) {
		got, ok := r.get(scenario, ours, m)
		return verdict{got.String(), got.value <= limit && got.kind != atLeast}, ok
	}
}

// highest holds every scenario that ran to one limit.
func highest(m metric, limit float64) func(results, string) (verdict, bool) {
	return func(r results, _ string) (verdict, bool) {
		top, where := reading{value: -1}, ""
		for _, s := range scenarios() {
			if got, ok := r.get(s.name, ours, m); ok && got.value > top.value {
				top, where = got, s.name
			}
		}
		v := verdict{top.String(), top.value <= limit}
		if top.value > 0 {
			v.measured += " in " + where
		}
		return v, where != ""
	}
}

func againstRedisson(m metric, holds func(ratio float64) bool) func(results, string) (verdict, bool) {
	return func(r results, scenario string) (verdict, bool) {
		got, ok := r.get(scenario, ours, m)
		theirs, theirsOK := r.get(scenario, redisson, m)
		ratio := got.value / theirs.value
		return verdict{fmt.Sprintf("%s× (%v against %v)", figure(ratio), got, theirs), holds(ratio) && got.kind == exact}, ok && theirsOK
	}
}

func faster(scenario string, m metric, times float64) target {
	return target{scenario, figure(times) + "× Redisson's rate", againstRedisson(m, func(ratio float64) bool { return ratio >= times })}
}

func flatMemory(r results, scenario string) (verdict, bool) {
	large, ok := r.get(scenario, ours, goMemory)
	small, smallOK := r.get(strings.Replace(scenario, "-1m", "-100k", 1), ours, goMemory)
	return verdict{fmt.Sprintf("%v against %v", large, small), large.value < 50 && large.value <= small.value+1}, ok && smallOK
}
