package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/admin"
)

const (
	depthPeriod    = 15 * time.Minute
	sampleInterval = 10 * time.Second // when no page asks sooner
	minSampleGap   = 4 * time.Second
	maxIdle        = time.Hour
)

// depths has each queue's recent counts. Redis keeps none, so they start with the process.
type depths struct {
	lastViewer atomic.Int64 // in Unix seconds

	mu      sync.Mutex
	samples map[string][]depthSample
}

// depthSample is small, as there are up to 225 for each queue.
type depthSample struct {
	unix                   uint32
	pending, ready, failed float32
}

func (d *depths) noteViewer() { d.lastViewer.Store(time.Now().Unix()) }

func (d *depths) record(name string, stats admin.Stats, now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	samples := d.samples[name]
	if len(samples) > 0 && now.Sub(samples[len(samples)-1].time()) < minSampleGap || len(samples) == 0 && stats.Items() == 0 {
		return
	}
	if d.samples == nil {
		d.samples = map[string][]depthSample{}
	}
	samples = slices.DeleteFunc(samples, func(s depthSample) bool { return now.Sub(s.time()) > depthPeriod })
	d.samples[name] = append(samples, sampleOf(stats, now))
}

func sampleOf(stats admin.Stats, now time.Time) depthSample {
	return depthSample{uint32(now.Unix()), float32(stats.Pending), float32(stats.Ready), float32(stats.Retrying + stats.Dead)}
}

func (s depthSample) time() time.Time { return time.Unix(int64(s.unix), 0) }

func (d *depths) forgetOld(now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.samples, func(_ string, samples []depthSample) bool {
		return now.Sub(samples[len(samples)-1].time()) > depthPeriod
	})
}

// depthChart has SVG paths in a box of 100 by 100, which ends at the present.
type depthChart struct {
	Top                    int
	Period                 time.Duration
	Pending, Ready, Failed string
	Area                   string // under Pending
}

func (d *depths) chart(name string, stats admin.Stats, now time.Time) depthChart {
	d.mu.Lock()
	samples := append(slices.Clone(d.samples[name]), sampleOf(stats, now))
	d.mu.Unlock()

	var peak float32
	for _, s := range samples {
		peak = max(peak, s.pending, s.ready, s.failed)
	}
	end := samples[len(samples)-1].time()
	chart := depthChart{Top: roundUp(int(peak)), Period: max(end.Sub(samples[0].time()), minSampleGap)}
	path := func(count func(depthSample) float32, filled bool) string {
		var path strings.Builder
		for i, s := range samples {
			x, y := 100-100*end.Sub(s.time()).Seconds()/chart.Period.Seconds(), 100-100*count(s)/float32(chart.Top)
			// Where samples are missing, as while Redis was down, the line has a gap.
			if i == 0 || s.time().Sub(samples[i-1].time()) > 3*sampleInterval {
				if filled {
					fmt.Fprintf(&path, "M%.1f 100", x)
				} else {
					fmt.Fprintf(&path, "M%.1f %.1f", x, y)
				}
			}
			fmt.Fprintf(&path, "L%.1f %.1f", x, y)
			if filled && (i == len(samples)-1 || samples[i+1].time().Sub(s.time()) > 3*sampleInterval) {
				path.WriteString("V100Z")
			}
		}
		return path.String()
	}
	pending := func(s depthSample) float32 { return s.pending }
	chart.Pending, chart.Area = path(pending, false), path(pending, true)
	chart.Ready = path(func(s depthSample) float32 { return s.ready }, false)
	chart.Failed = path(func(s depthSample) float32 { return s.failed }, false)
	return chart
}
