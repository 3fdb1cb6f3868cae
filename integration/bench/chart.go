package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

// The chart has no background, and its mid-tones read on white and on black.
const (
	ink = "#768390"

	chartWidth          = 880
	plotLeft, plotWidth = 300, 490
	barPitch, groupGap  = 14, 10
)

var colors = map[contender]string{ours: "#2f81f7", redisson: "#e0722b", bullMQ: "#a371f7", plain: "#2da58e", floor: "#9aa4af"}

type chart struct {
	bytes.Buffer
	y float64 // where the next thing goes
}

func drawChart(r results) []byte {
	chosen := r.scenarios()
	c := &chart{y: 20}
	drawn := slices.DeleteFunc(slices.Clone(everyone), func(who contender) bool {
		return !slices.ContainsFunc(chosen, func(s scenario) bool { return slices.Contains(s.contenders, who) })
	})
	for i, who := range drawn {
		x := float64(plotLeft + 120*(i-1))
		c.rect(x, c.y-10, 12, 12, colors[who], 1)
		c.text(x+18, c.y, 13, "start", string(who))
	}
	for _, panel := range []struct {
		title  string
		table  table
		metric metric
	}{
		{"Cancels at any age, p99 in milliseconds (shorter is better)", cancelTable, p99},
		{"Redis's processor time for an item, in microseconds (shorter is better)", costTable, itemCost},
		{"Lateness, p99 in milliseconds (shorter is better)", latenessTable, p99},
		{"Backlog moved, items a second (longer is better)", drainTable, drainRate},
		{"Offered or consumed, items a second (longer is better)", throughputTable, callRate},
	} {
		compared := slices.DeleteFunc(slices.Clone(chosen), func(s scenario) bool {
			_, measured := r.get(s.name, ours, panel.metric)
			return s.table != panel.table || !measured || len(s.contenders) == 1
		})
		c.panel(panel.title, compared, panel.metric, r)
	}
	c.text(10, c.y+28, 11, "start", "Logarithmic scales. ≥: some items had not arrived when the run ended. †: over the drain's first seconds.")
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" font-family="Helvetica, Arial, sans-serif" role="img">
<title>rdelay against its peers</title>
%[3]s</svg>
`, chartWidth, c.y+40, c.Bytes())
}

// panel draws a group of bars for each scenario, on a scale of whole decades.
func (c *chart) panel(title string, group []scenario, m metric, r results) {
	low, high, height := math.Inf(1), math.Inf(-1), 0.0
	for _, s := range group {
		height += float64(groupGap + barPitch*len(s.contenders))
		for _, who := range s.contenders {
			if got, ok := r.get(s.name, who, m); ok && got.Value > 0 {
				decade := math.Log10(got.Value)
				low, high = min(low, math.Floor(decade-0.2)), max(high, math.Ceil(decade))
			}
		}
	}
	if low > high {
		return
	}
	length := func(value float64) float64 { return plotWidth * (math.Log10(value) - low) / (high - low) }

	c.text(10, c.y+34, 15, "start", title)
	c.y += 46
	for decade := low; decade <= high; decade++ {
		value := math.Pow(10, decade)
		c.rect(plotLeft+length(value), c.y, 1, height, ink, 0.25)
		c.text(plotLeft+length(value), c.y+height+14, 11, "middle", figure(value))
	}
	c.y += groupGap / 2
	for _, s := range group {
		c.text(plotLeft-10, c.y+float64(barPitch*len(s.contenders))/2+3, 12, "end", s.about)
		for _, who := range s.contenders {
			if got, ok := r.get(s.name, who, m); ok && got.Value > 0 {
				c.rect(plotLeft, c.y, length(got.Value), barPitch-3, colors[who], 1)
				c.text(plotLeft+length(got.Value)+5, c.y+10, 11, "start", got.String())
			}
			c.y += barPitch
		}
		c.y += groupGap
	}
	c.y += 12
}

func (c *chart) rect(x, y, width, height float64, color string, opacity float64) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" fill-opacity="%g"/>`+"\n", x, y, width, height, color, opacity)
}

func (c *chart) text(x, y float64, size int, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" font-size="%d" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, size, anchor, ink, html.EscapeString(text))
}
