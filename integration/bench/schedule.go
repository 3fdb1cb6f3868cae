package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"
)

// entry is one contender in one scenario.
type entry struct {
	scenario
	who  contender
	took time.Duration // its latest trial
}

// runTrials runs everything once, and then the repeats that fit the budget. Rounds keep a
// busy spell from falling on all the repeats of one contender.
func (b *bench) runTrials(ctx context.Context, c config, chosen []scenario, began time.Time) error {
	var entries []*entry
	for _, s := range chosen {
		for _, who := range s.contenders {
			entries = append(entries, &entry{scenario: s, who: who})
		}
	}
	var failures []error
	for round := range c.repeat {
		if round == 1 && c.budget > 0 {
			entries = b.results.affordable(entries, (c.budget-time.Since(began))/time.Duration(c.repeat-1))
		}
		entries = slices.DeleteFunc(entries, func(e *entry) bool {
			err := b.record(ctx, e, round == 0 && !c.more)
			if c.results != "" {
				err = errors.Join(err, b.save(c.results))
			}
			if err != nil {
				log.Print(err)
				failures = append(failures, err)
			}
			return err != nil
		})
	}
	return errors.Join(failures...)
}

func (b *bench) record(ctx context.Context, e *entry, replace bool) error {
	if replace {
		b.results.set(e.name, e.who, nil)
	}
	began := time.Now()
	got, err := b.try(ctx, e.who, e.work)
	if err != nil {
		return fmt.Errorf("%s on %s: %w", e.who, e.name, err)
	}
	e.took = time.Since(began)
	log.Printf("%s on %s took %.1f s", e.who, e.name, e.took.Seconds())
	b.results.set(e.name, e.who, append(b.results[e.name][e.who], got))
	return nil
}

// affordable keeps the entries that fit in a round. Those that a target needs come first,
// and then the quickest, whose figures vary most.
func (r results) affordable(entries []*entry, round time.Duration) []*entry {
	verdicts, needs := r.countVerdicts(), map[*entry]int{}
	for _, e := range entries {
		without := maps.Clone(r)
		without[e.name] = maps.Clone(r[e.name])
		delete(without[e.name], e.who)
		needs[e] = min(verdicts-without.countVerdicts(), 1)
	}
	fits := map[*entry]bool{}
	for _, e := range slices.SortedFunc(slices.Values(entries), func(a, b *entry) int {
		return cmp.Or(needs[b]-needs[a], cmp.Compare(a.took, b.took))
	}) {
		if fits[e] = e.took <= round; fits[e] {
			round -= e.took
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return !fits[e] })
}

func (r results) countVerdicts() (n int) {
	for _, t := range targets() {
		if _, ok := t.judge(r, t.scenario); ok {
			n++
		}
	}
	return n
}
