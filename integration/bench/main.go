// Bench runs rdelay, Redisson, the plain way and the floor on the same work, each on
// a fresh Redis, and prints Markdown tables. From the repository's root:
//
//	go -C integration/bench run . -chart "$PWD/docs/performance.svg"
//	go -C integration/bench run . -scenarios '^drain' -contenders rdelay -repeat 5 -cpuprofile cpu.prof
//
// It needs redis-server, a JDK and Maven, which test.sh installs. It fails if an item
// is lost or doubled, but not if a target is missed.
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
	shrink     shrink
	chart      string
	cpuProfile string
	list       bool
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
	flags.IntVar((*int)(&c.shrink), "shrink", 1, "divide every size and duration by `n`, to try the benchmark out")
	flags.StringVar(&c.chart, "chart", "", "draw an SVG chart to `file`")
	flags.StringVar(&c.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`; -tagfocus=phase=measured in pprof leaves out loading and checking")
	flags.BoolVar(&c.list, "list", false, "list the scenarios and exit")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if c.repeat < 1 || c.shrink < 1 || c.shrink > 100 {
		return c, errors.New("-repeat needs at least 1, and -shrink 1 to 100")
	}
	return c, nil
}

func run(ctx context.Context, c config, out io.Writer) (results, error) {
	chosen := c.choose()
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no scenario for %v matches %q; see -list", c.contenders, c.scenarios)
	}
	if c.list {
		for _, s := range chosen {
			fmt.Fprintf(out, "%-20s %v\n", s.name, s.contenders)
		}
		return nil, nil
	}

	var lifetime cleanups
	defer lifetime.close()
	b := &bench{shrink: c.shrink}
	if slices.ContainsFunc(chosen, func(s scenario) bool { return slices.Contains(s.contenders, redisson) }) {
		log.Print("warming Redisson up")
		if err := b.startJVM(ctx, &lifetime); err != nil {
			return nil, err
		}
	}
	if c.cpuProfile != "" {
		file, err := os.Create(c.cpuProfile)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return nil, err
		}
		defer pprof.StopCPUProfile()
	}

	measured, err := b.runAll(ctx, chosen, c.repeat)
	b.report(out, chosen, measured, c.repeat) // an error late in the run leaves much to show
	if err == nil && c.chart != "" {
		err = os.WriteFile(c.chart, drawChart(chosen, measured), 0o644)
	}
	return measured, err
}

// choose returns the scenarios to run, each with only the chosen contenders.
func (c config) choose() []scenario {
	var chosen []scenario
	for _, s := range scenarios() {
		s.contenders = slices.DeleteFunc(slices.Clone(s.contenders), func(who contender) bool {
			return !slices.Contains(c.contenders, who)
		})
		if c.scenarios.MatchString(s.name) && len(s.contenders) > 0 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// runAll has contenders take turns, so that a busy spell does not fall on one alone.
func (b *bench) runAll(ctx context.Context, chosen []scenario, repeat int) (results, error) {
	measured := results{}
	for _, s := range chosen {
		for range repeat {
			for _, who := range s.contenders {
				began := time.Now()
				got, err := b.try(ctx, who, s.work)
				if err != nil {
					return measured, fmt.Errorf("%s on %s: %w", who, s.name, err)
				}
				log.Printf("%s on %s took %.1f s", who, s.name, time.Since(began).Seconds())
				measured[row{s.name, who}] = append(measured[row{s.name, who}], got)
			}
		}
	}
	return measured, nil
}
