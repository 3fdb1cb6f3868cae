package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"slices"
)

// setup is what the figures were measured on.
type setup struct {
	Machine                 string
	Shrink                  shrink
	Redis, Redisson, BullMQ string
}

func thisMachine() string {
	processor := "Unknown processor"
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		processor = string(model[1])
	}
	return fmt.Sprintf("%s, %d cores, %s/%s; %s", processor, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// results has the readings of each repeat, by scenario and contender.
type results map[string]map[contender][]readings

func (r results) set(scenario string, who contender, repeats []readings) {
	if r[scenario] == nil {
		r[scenario] = map[contender][]readings{}
	}
	r[scenario][who] = repeats
}

// get returns the median, or the upper of two; but one early item is too many to leave out.
func (r results) get(scenario string, who contender, m metric) (reading, bool) {
	var all []reading
	for _, repeat := range r[scenario][who] {
		if got, ok := repeat[m]; ok {
			all = append(all, got)
		}
	}
	if len(all) == 0 {
		return reading{}, false
	}
	slices.SortFunc(all, func(a, b reading) int { return cmp.Compare(a.Value, b.Value) })
	if m == early {
		return all[len(all)-1], true
	}
	return all[len(all)/2], true
}

// scenarios returns those that have results, each with the contenders that do.
func (r results) scenarios() []scenario {
	return narrow(func(s scenario, who contender) bool { return len(r[s.name][who]) > 0 })
}

// resultsFile lets a run be made in pieces.
type resultsFile struct {
	Setup   setup
	Results results
}

// load takes over the results in a file, if it exists.
func (b *bench) load(path string, toAdd bool) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && toAdd {
		return nil
	}
	saved := resultsFile{Results: results{}}
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		return fmt.Errorf("reading the results in %s: %w", path, err)
	}
	if toAdd && (saved.Setup.Machine != b.setup.Machine || saved.Setup.Shrink != b.setup.Shrink) {
		return fmt.Errorf("%s was measured on %q with -shrink %d, so this run cannot be added to it", path, saved.Setup.Machine, saved.Setup.Shrink)
	}
	b.setup, b.results = saved.Setup, saved.Results
	return nil
}

func (b *bench) save(path string) error {
	text, err := json.Marshal(resultsFile{b.setup, b.results})
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
