package finder_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/finder"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestWhatAPatternTakes(t *testing.T) {
	for text, c := range map[string]struct{ takes, leaves []string }{
		"tenant:*":   {[]string{"tenant:", "tenant:a/b", "tenant:{1}:x", "tenant:\xff\n"}, []string{"tenant", "xtenant:1", "{tenant:1}"}},
		"a?c":        {[]string{"abc", "a\xffc"}, []string{"ac", "aéc"}},
		"a[b-d][^x]": {[]string{"aby", "ad]"}, []string{"aey", "abx", "ab"}},
		`a\*[\]]`:    {[]string{"a*]"}, []string{"ab]"}},
		"a*b*c":      {[]string{"abc", "acbcbc"}, []string{"acb", "abcb"}},
		"r*":         {[]string{"r", "redisson"}, []string{"redisson_delay_queue:{r}", "rdelay:sorting:{r}"}},
		"{shop*":     {[]string{"{shop}", "{shop}:a"}, []string{"shop"}},
		`\{shop}`:    {[]string{"{shop}"}, []string{"shop"}},
		"*":          {[]string{"shop", "{shop}", "{shop}:a"}, []string{"rdelay:queue:{shop}"}},
	} {
		pattern := te.Must(finder.Parse(text))
		for _, name := range c.takes {
			te.Equal(t, text+" takes "+name, pattern.Takes(name), true)
		}
		for _, name := range c.leaves {
			te.Equal(t, text+" takes "+name, pattern.Takes(name), false)
		}
	}
}

func TestBadPatternsNameTheirRule(t *testing.T) {
	for text, rule := range map[string]string{
		"":                        "1 to 1024 bytes",
		strings.Repeat("a", 1025): "1 to 1024 bytes",
		strings.Repeat("a*", 9):   "the limit is 8",
		`a\`:                      "backslash",
		"a[b":                     "no set",
		"a[]":                     "no set",
		"a[z-a]":                  "no set",
		"a[b-]":                   "no set",
		"a[é]":                    "no set",
		"redisson_delay_queue:*":  "queues' names",
		"rdelay:*":                "queues' names",
	} {
		te.Fails(t, te.ErrOf(finder.Parse(text)), rdelay.ErrInvalid, rule)
	}
}
