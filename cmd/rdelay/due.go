package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/shellword"
)

// dueFlags say when items fall due. Only reschedule has --by and --spread.
type dueFlags struct{ in, at, by, spread string }

func (f *dueFlags) addTo(cmd *cobra.Command, others ...string) {
	cmd.Flags().StringVar(&f.in, "in", "", "due after this `delay`, such as 45s, 30m or 2d")
	cmd.Flags().StringVar(&f.at, "at", "", "due at this `time`, such as '2027-01-05 09:00:00' or one in RFC 3339; or now")
	choices := append([]string{"in", "at"}, others...)
	cmd.MarkFlagsOneRequired(choices...)
	cmd.MarkFlagsMutuallyExclusive(choices...)
}

func (f *dueFlags) addWithShifts(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.by, "by", "", "due this `delay` later than each is, or earlier with a minus sign")
	cmd.Flags().StringVar(&f.spread, "spread", "", "spread the items evenly over this `period`, from their new time on")
	f.addTo(cmd, "by")
}

func (f *dueFlags) parse(zone *time.Location) (frontend.Due, error) {
	mode, text := frontend.DueIn, f.in
	switch size, earlier := strings.CutPrefix(f.by, "-"); {
	case f.at != "":
		mode, text = frontend.DueAt, f.at
	case earlier:
		mode, text = frontend.DueEarlier, size
	case size != "":
		mode, text = frontend.DueLater, size
	}
	return frontend.ParseDue(mode, text, f.spread, zone)
}

// pasted returns the flags for another command line, each after a space.
func (f *dueFlags) pasted(zone *time.Location) (flags string) {
	for _, flag := range [][2]string{{"in", f.in}, {"at", f.at}, {"by", f.by}, {"spread", f.spread}} {
		if flag[1] != "" {
			flags += " --" + flag[0] + " " + shellword.Quote(flag[1])
		}
	}
	if f.at != "" && zone != time.Local {
		flags += " --tz " + shellword.Quote(zone.String())
	}
	return flags
}
