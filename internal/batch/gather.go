package batch

import "runtime"

// quietYields is how many yields in a row must bring nobody. Each takes well under
// a microsecond when nothing else can run.
const quietYields = 20

// Gather yields to other goroutines for as long as that raises count, which must have
// a bound. One reply releases many of them, a moment apart; acting on the first would
// split what one call can carry.
func Gather(count func() int) {
	for seen, quiet := count(), 0; quiet < quietYields; quiet++ {
		runtime.Gosched()
		if now := count(); now > seen {
			seen, quiet = now, 0
		}
	}
}
