// Bench runs rdelay, Redisson, BullMQ, the plain way and the floor on the
// same work, each on a fresh Redis, and prints Markdown tables. From the repository's root:
//
//	go -C integration/bench run . -scenarios '^drain' -contenders rdelay -repeat 5 -cpuprofile cpu.prof
//
// A run can be made in pieces, which a results file collects. -docs rewrites the tables
// and the chart of the manual from it:
//
//	go -C integration/bench run . -results /tmp/run.json -scenarios '^cancel'
//	go -C integration/bench run . -results /tmp/run.json -missing
//	go -C integration/bench run . -results /tmp/run.json -report -docs ../../docs/performance.md
//
// It needs redis-server, a JDK, Maven and Node.js, which test.sh installs. It fails if an
// item is lost or doubled, but not if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

type config struct {
	scenarios  *regexp.Regexp
	contenders []contender
	repeat     int
	budget     time.Duration
	shrink     shrink

	results                   string
	more, missing, reportOnly bool

	chart, docs, cpuProfile string
	list                    bool
}

func main() {
	c, err := parseFlags(os.Args[1:])
	if err == nil {
		_, err = run(context.Background(), c, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags(args []string) (config, error) {
	c := config{scenarios: regexp.MustCompile(""), contenders: everyone}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("scenarios", "run the scenarios whose names match this `regexp`", func(pattern string) (err error) {
		c.scenarios, err = regexp.Compile(pattern)
		return err
	})
	flags.Func("contenders", fmt.Sprint("run these comma-separated `names` among ", everyone), func(names string) error {
		c.contenders = nil
		for name := range strings.SplitSeq(names, ",") {
			if !slices.Contains(everyone, contender(name)) {
				return fmt.Errorf("%q is not among %v", name, everyone)
			}
			c.contenders = append(c.contenders, contender(name))
		}
		return nil
	})
	flags.IntVar(&c.repeat, "repeat", 1, "run each scenario `n` times and report medians")
	flags.DurationVar(&c.budget, "budget", 0, "run everything once, and repeat only what fits in this `time` for the whole run")
	flags.IntVar((*int)(&c.shrink), "shrink", 1, "divide every size and duration by `n`, to try the benchmark out")
	flags.StringVar(&c.results, "results", "", "keep the readings in `file`, where they replace those of the same scenario and contender, and report on all of it")
	flags.BoolVar(&c.more, "more", false, "with -results, add this run's readings as further repeats")
	flags.BoolVar(&c.missing, "missing", false, "with -results, run only what the file lacks")
	flags.BoolVar(&c.reportOnly, "report", false, "with -results, run nothing")
	flags.StringVar(&c.chart, "chart", "", "draw an SVG chart to `file`")
	flags.StringVar(&c.docs, "docs", "", "run only what the manual shows, and rewrite the generated part of this Markdown `file` and the SVG chart of the same name")
	flags.StringVar(&c.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`; -tagfocus=phase=measured in pprof leaves out loading and checking")
	flags.BoolVar(&c.list, "list", false, "list the scenarios and exit")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if c.repeat < 1 || c.shrink < 1 || c.shrink > 100 {
		return c, errors.New("-repeat needs at least 1, and -shrink 1 to 100")
	}
	if c.results == "" && (c.more || c.missing || c.reportOnly) {
		return c, errors.New("-more, -missing and -report need -results")
	}
	return c, nil
}

func run(ctx context.Context, c config, out io.Writer) (results, error) {
	b := newBench(c.shrink)
	if c.results != "" {
		if err := b.load(c.results, !c.reportOnly); err != nil {
			return nil, err
		}
	}
	chosen := narrow(func(s scenario, who contender) bool {
		done := c.missing && len(b.results[s.name][who]) > 0
		return c.scenarios.MatchString(s.name) && slices.Contains(c.contenders, who) && !done && (c.docs == "" || inManual(s, who))
	})
	if len(chosen) == 0 && !c.missing {
		return nil, fmt.Errorf("no scenario for %v matches %q; see -list", c.contenders, c.scenarios)
	}
	if c.list {
		for _, s := range chosen {
			fmt.Fprintf(out, "%-22s %v\n", s.name, s.contenders)
		}
		return nil, nil
	}

	var err error
	if !c.reportOnly {
		err = b.measure(ctx, c, chosen)
	}
	b.report(out) // an error late in the run leaves much to show
	if err == nil && c.chart != "" {
		err = os.WriteFile(c.chart, drawChart(b.results), 0o644)
	}
	if err == nil && c.docs != "" {
		err = b.rewriteDocs(c.docs)
	}
	return b.results, err
}

func (b *bench) measure(ctx context.Context, c config, chosen []scenario) error {
	began := time.Now()
	var lifetime cleanups
	defer lifetime.close()
	for who, start := range map[contender]func(context.Context, *cleanups) error{redisson: b.startJVM, bullMQ: b.startNode} {
		if slices.ContainsFunc(chosen, func(s scenario) bool { return slices.Contains(s.contenders, who) }) {
			log.Printf("warming %s up", who)
			if err := start(ctx, &lifetime); err != nil {
				return err
			}
		}
	}
	if c.cpuProfile != "" {
		file, err := os.Create(c.cpuProfile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	return b.runTrials(ctx, c, chosen, began)
}
