package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// target is a promise about rdelay.
type target struct {
	scenario, promise string
	judge             judge
}

// judge reports false if the run did not measure what it needs.
type judge func(r results, scenario string) (verdict, bool)

type verdict struct {
	measured string
	holds    bool
}

func targets() []target {
	return slices.Concat(javaKeyTargets(), costTargets(), []target{
		{"cancel-fixed", "p99 at most 150 ms", atMost(p99, 150)},
		notBusy("cancel-fixed", 40),
		{"cancel-fixed-8", "p99 at most 150 ms", atMost(p99, 150)},
		notBusy("cancel-fixed-8", 40),
		{"cancel-fixed-32", "p99 at most 150 ms", atMost(p99, 150)},
		notBusy("cancel-fixed-32", 40),
		{"cancel-4k", "longest Redis call at most 50 ms", atMost(longestCall, 50)},
		{"cancel-mixed", "p99 at most 250 ms", atMost(p99, 250)},
		notBusy("cancel-mixed", 60),
		{"cancel-nolist", "p99 at most 10 ms", atMost(p99, 10)},
		notBusy("cancel-nolist", 35),
		{"cancel-nolist-64", "2× BullMQ's rate", against(bullMQ, "", cancelRate, noLessThan(2))},
		{"cancel-nolist-64", "in 60% of BullMQ's memory", against(bullMQ, "", redisMemory, noMoreThan(0.6))},
		{"cancel-fixed-5m", "longest Redis call at most 100 ms", atMost(longestCall, 100)},
		{"remove-1000", "300 a second", within(cancelRate, noLessThan(300))},
		{"offer-keyed-64", "3× BullMQ's rate", against(bullMQ, "", callRate, noLessThan(3))},
		{"offer-nolist-64", "3× BullMQ's rate", against(bullMQ, "offer-keyed-64", callRate, noLessThan(3))},
		nearLinear("doctor"), nearLinear("list-off"), nearLinear("export-ready"),
		{"doctor-10m", "longest Redis call at most 100 ms", atMost(longestCall, 100)},
		{"export-ready-10m", "longest Redis call at most 100 ms", atMost(longestCall, 100)},
		{"list-on-1m", "done in 10 s", atMost(duration, 10)},
		{"debounce", "once caught up, nothing over 100 ms late", atMost(worst, 100)},
		{"busy-offer", "half the rate of bare commands", against(plain, "", callRate, noLessThan(0.5))},
		{"busy-worker", "a quarter of the rate of bare commands", against(plain, "busy-offer", callRate, noLessThan(0.25))},
		{"lateness", "p99 within 0.6 ms of the floor's", nearFloor},
		{"any", "never early", highest(early, 0)},
		{"lateness", "p99 at most a sixth of Redisson's", against(redisson, "", p99, noMoreThan(1.0/6))},
		{"behind-1m", "p99 at most 10 ms", atMost(p99, 10)},
		{"steady-1m", "caught up 3 s after the start", atMost(caughtUp, 3)},
		{"steady-1m", "then p99 at most 15 ms", atMost(p99, 15)},
		{"steady-1m", "on at most 15% of Redis's CPU", atMost(redisCPU, 15)},
		faster("drain-shuffled-100k", drainRate, 120),
		faster("drain-tied-100k", drainRate, 120),
		faster("drain-shuffled-1m", drainRate, 1500),
		faster("drain-ordered-1m", drainRate, 1.5),
		faster("offer-64", callRate, 3),
		faster("offer-1", callRate, 1),
		faster("take-64", callRate, 2),
		faster("worker-64", callRate, 1.5),
		{"group-100", "half the rate of one queue", against(ours, "worker-64", callRate, noLessThan(0.5))},
		{"group-100", "2× BullMQ's rate on one queue", against(bullMQ, "worker-64", callRate, noLessThan(2))},
		{"group-quiet", "p99 at most 5 ms", atMost(p99, 5)},
		{"group-flooded", "p99 at most 50 ms", atMost(p99, 50)},
		{"group-limit", "45 to 50 a second", within(callRate, func(rate float64) bool { return 45 <= rate && rate <= 50 })},
		{"group-limit", "never over 50 in a second", atMost(busiestSecond, 50)},
		{"batch-100", "3× the rate of 64 plain handlers", against(ours, "worker-64", callRate, noLessThan(3))},
		{"batch-100", "10× BullMQ's rate", against(bullMQ, "worker-64", callRate, noLessThan(10))},
		{"batch-lone", "p99 within 5 ms of its wait", atMost(p99, 5)},
		{"in-flight-1", "p50 under 5 ms", atMost(p50, 5)},
		{"confirmed-offer-64", "70% of the unconfirmed rate", against(ours, "unconfirmed-offer-64", callRate, noLessThan(0.7))},
		{"confirmed-cancel-64", "70% of the unconfirmed rate", against(ours, "unconfirmed-cancel-64", callRate, noLessThan(0.7))},
		{"far-worker", "100 items a second", within(callRate, noLessThan(100))},
		{"far-steady-1m", "no item over 4,000 ms late", atMost(worst, 4000)},
		{"sizes", "longest Redis call at most 100 ms", atMost(longestCall, 100)},
		{"idle-10k", "opened in 3 s", atMost(startTime, 3)},
		linear("idle-10k", "time", startTime),
		{"idle-10k", "then under 10% of Redis's CPU", atMost(redisCPU, 10)},
		{"idle-10k", "Go memory under 100 MB", atMost(goMemory, 100)},
		{"idle-group-1k", "at most 40 connections", atMost(connections, 40)},
		{"idle-group-1k", "under 5% of Redis's CPU", atMost(redisCPU, 5)},
		{"idle-group-1k", "Go memory under 50 MB", atMost(goMemory, 50)},
		linear("idle-group-10k", "time", startTime),
		linear("idle-group-10k", "Go memory", goMemory),
		{"idle-sentinel", "no new connections", atMost(newConnections, 0)},
		{"any other", "longest Redis call at most 25 ms", highest(longestCall, 25, "cancel-fixed-5m", "cancel-4k", "doctor-10m", "list-off-10m", "export-ready-10m", "sizes")},
		{"any other", "Go memory under 50 MB", highest(goMemory, 50, "cancel-fixed-32", "idle-10k", "idle-group-10k")},
		{"drain-shuffled-1m", "Go memory under 50 MB, and as for 100,000 to within 1 MB", flatMemory},
		{"drain-ordered-1m", "Go memory under 50 MB, and as for 100,000 to within 1 MB", flatMemory},
		{"worker-wake", "p99 at most 5 ms", atMost(p99, 5)},
		{"take-cancel", "at most 50 ms", atMost(worst, 50)},
	})
}

func noMoreThan(limit float64) func(float64) bool { return func(v float64) bool { return v <= limit } }
func noLessThan(limit float64) func(float64) bool { return func(v float64) bool { return v >= limit } }

func within(m metric, holds func(float64) bool) judge {
	return func(r results, scenario string) (verdict, bool) {
		got, ok := r.get(scenario, ours, m)
		return verdict{got.String(), holds(got.Value) && got.Kind != atLeast}, ok
	}
}

func atMost(m metric, limit float64) judge { return within(m, noMoreThan(limit)) }

func notBusy(scenario string, percent float64) target {
	return target{scenario, "Redis at most " + figure(percent) + "% busy", atMost(redisCPU, percent)}
}

// highest holds every scenario that ran to one limit, but for those with their own.
func highest(m metric, limit float64, except ...string) judge {
	return func(r results, _ string) (verdict, bool) {
		top, where := reading{Value: -1}, ""
		for _, s := range scenarios() {
			if got, ok := r.get(s.name, ours, m); ok && got.Value > top.Value && !slices.Contains(except, s.name) {
				top, where = got, s.name
			}
		}
		v := verdict{top.String(), top.Value <= limit}
		if top.Value > 0 {
			v.measured += " in " + where
		}
		return v, where != ""
	}
}

// against judges the ratio to a contender in another scenario, or with "" in the same.
func against(who contender, other string, m metric, holds func(ratio float64) bool) judge {
	return func(r results, scenario string) (verdict, bool) {
		got, ok := r.get(scenario, ours, m)
		theirs, theirsOK := r.get(cmp.Or(other, scenario), who, m)
		ratio := got.Value / theirs.Value
		return verdict{fmt.Sprintf("%s× (%v against %v)", figure(ratio), got, theirs), holds(ratio) && got.Kind == exact}, ok && theirsOK
	}
}

func faster(scenario string, m metric, times float64) target {
	return target{scenario, figure(times) + "× Redisson's rate", against(redisson, "", m, noLessThan(times))}
}

// linear compares 10,000 queues with 1,000.
func linear(scenario, what string, m metric) target {
	fewer := strings.Replace(scenario, "-10k", "-1k", 1)
	return target{scenario, what + " at most 10× that for 1,000, and a fifth for noise", against(ours, fewer, m, noMoreThan(12))}
}

// nearLinear compares 10,000,000 items with 1,000,000.
func nearLinear(tool string) target {
	return target{tool + "-10m", "at most 15× Redis's time for 1,000,000", against(ours, tool+"-1m", redisTime, noMoreThan(15))}
}

func flatMemory(r results, scenario string) (verdict, bool) {
	large, ok := r.get(scenario, ours, goMemory)
	small, smallOK := r.get(strings.Replace(scenario, "-1m", "-100k", 1), ours, goMemory)
	return verdict{fmt.Sprintf("%v against %v", large, small), large.Value < 50 && large.Value <= small.Value+1}, ok && smallOK
}

func nearFloor(r results, scenario string) (verdict, bool) {
	got, ok := r.get(scenario, ours, p99)
	least, leastOK := r.get(scenario, floor, p99)
	return verdict{fmt.Sprintf("%v against %v", got, least), got.Value-least.Value <= 0.6 && got.Kind == exact}, ok && leastOK
}
