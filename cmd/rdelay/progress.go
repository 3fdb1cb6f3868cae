package main

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/rdelay/rdelay/admin"
)

// wipeLine also removes the ^C that a terminal echoes after the bar.
const wipeLine = "\r\x1b[K"

// progress returns a bar on standard error if that is a terminal, and how to wipe it.
func (a *app) progress(work string) (report admin.Progress, wipe func()) {
	if !isTerminal(a.stderr) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(1,
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(work), progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A bar only informs, so a failure to draw it stops nothing.
	return func(done, total int) {
		if bar.IsFinished() && done < total {
			bar.Reset() // a finished bar is never drawn again
		}
		if total = max(total, done); total != bar.GetMax() && total > 0 {
			bar.ChangeMax(total)
		}
		_ = bar.Set(done)
	}, func() { fmt.Fprint(a.stderr, wipeLine) }
}
