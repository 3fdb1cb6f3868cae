package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/internal/frontend"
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

func (f *dueFlags) shiftFlags() string {
	switch {
	case f.by == "":
		return ""
	case f.spread == "":
		return fmt.Sprintf("--by=%q", f.by)
	}
	return fmt.Sprintf("--by=%q --spread=%q", f.by, f.spread)
}
