//go:build integration

package production

import (
	"math"
	"runtime"
	"runtime/pprof"
	"strings"
	"unsafe"

	"github.com/rdelay/rdelay"
)

type footprint struct{ goroutines, heapKiB int }

func (f footprint) exceeds(earlier footprint) bool {
	return f.goroutines > earlier.goroutines+1 || f.heapKiB > earlier.heapKiB+1536
}

// footprint returns the least of many samples, to leave out what comes and goes.
func (tr *traffic) footprint() footprint {
	least := footprint{goroutines: math.MaxInt, heapKiB: math.MaxInt}
	for range 10 {
		tr.awaitFlow(1)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		least = footprint{min(least.goroutines, lastingGoroutines()), min(least.heapKiB, (int(memory.HeapAlloc)-tr.bookkeeping())>>10)}
	}
	return least
}

// lastingGoroutines leaves out the two that watch the worker's ready list, which are
// gone for a second after each fault. A third one counts.
func lastingGoroutines() int {
	var dump strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a Builder cannot fail
	stacks := strings.Split(dump.String(), "\n\n")
	watching := 0
	for _, stack := range stacks {
		if strings.Contains(stack, ".watchReadyList") || strings.Contains(stack, ".AwaitReady") {
			watching++
		}
	}
	return len(stacks) - min(watching, 2)
}

// bookkeeping returns the bytes of the test's own records, which do grow.
func (tr *traffic) bookkeeping() (bytes int) {
	for name, l := range tr.lanes() {
		l.mu.Lock()
		bytes += cap(l.records) * int(unsafe.Sizeof(record{}))
		l.mu.Unlock()
		tr.mu.Lock()
		bytes += cap(tr.transfers[name]) * int(unsafe.Sizeof(rdelay.TransferEvent{}))
		tr.mu.Unlock()
	}
	return bytes
}
