package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// visible spells out what a browser would hide, replace or obey: control characters,
// changes of direction, and bytes that are not UTF-8.
func visible(text string) string { return spellOut(text, keepQuotes) }

// visibleLines is visible, but keeps line breaks and tabs.
func visibleLines(text string) string { return spellOut(text, keepLines) }

// These undo the escapes of a Go string that a page does not need.
var (
	keepQuotes = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	keepLines  = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t")
)

func spellOut(text string, keep *strings.Replacer) string {
	quoted := strconv.QuoteToGraphic(text)
	return keep.Replace(quoted[1 : len(quoted)-1])
}

// prefix returns up to limit bytes of text, without splitting a character.
func prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > max(limit-utf8.UTFMax, 0) && !utf8.RuneStart(text[end]) {
		end--
	}
	return strings.Clone(text[:end]) // so that the rest can be freed
}

func byteSize(n int) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.4g GiB", math.Round(float64(n)/(1<<30)*10)/10)
	case n >= 1<<20:
		return fmt.Sprintf("%.4g MiB", math.Round(float64(n)/(1<<20)*10)/10)
	case n >= 1<<10:
		return fmt.Sprintf("%.4g KiB", math.Round(float64(n)/(1<<10)*10)/10)
	}
	return frontend.Count(n, "byte")
}

// roundUp returns the top of a chart's axis: an even, round number of at least n.
func roundUp(n int) int {
	for scale := 1; ; scale *= 10 {
		for _, top := range []int{2, 4, 6, 8, 10, 12, 16} {
			if top*scale >= n {
				return top * scale
			}
		}
	}
}

func duration(d time.Duration) string { return frontend.Seconds(int64(d.Seconds())) }

// clock shows times in the viewer's zone, and relative to Redis's clock.
type clock struct {
	now  time.Time
	zone *time.Location
}

// moment is a time as a page shows it.
type moment struct {
	ISO, Full, Short, Relative string
	Seconds                    int64 // from now
}

// At describes a time.
func (c clock) At(t time.Time) moment {
	if t.UnixMilli() == 0 { // how a worker that shuts down says "at once"
		t = c.now
	}
	t = t.In(c.zone)
	m := moment{
		ISO: t.Format(time.RFC3339), Full: t.Format("2006-01-02 15:04:05.000 MST"), Short: t.Format("Jan 2, 15:04:05"),
		Relative: "now", Seconds: t.Unix() - c.now.Unix(),
	}
	if t.Year() != c.now.In(c.zone).Year() {
		m.Short = t.Format("Jan 2 2006, 15:04")
	}
	if m.Seconds > 0 {
		m.Relative = "in " + frontend.Seconds(m.Seconds)
	} else if m.Seconds < 0 {
		m.Relative = frontend.Seconds(-m.Seconds) + " ago"
	}
	return m
}

// usage is empty if the server does not tell its memory.
func usage(s admin.ServerHealth) string {
	switch {
	case s.Memory == 0:
		return ""
	case s.MaxMemory == 0:
		return byteSize(int(s.Memory)) + " used, with no limit"
	}
	return fmt.Sprintf("%s of %s used (%d%%)", byteSize(int(s.Memory)), byteSize(int(s.MaxMemory)), 100*s.Memory/s.MaxMemory)
}
