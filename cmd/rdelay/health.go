package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
)

// maxSilence is ten missed polls.
const maxSilence = 10 * time.Second

// health knows when each queue's transfer last worked. A backlog does not count
// against it, as restarting the sidecar would only make that longer.
type health struct {
	mu     sync.Mutex
	worked map[string]time.Time
}

func newHealth() *health { return &health{worked: map[string]time.Time{}} }

func (h *health) record(event rdelay.TransferEvent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if event.Err == nil {
		h.worked[event.Queue] = time.Now()
	}
}

func (h *health) stalled(names []string) (lines []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range names {
		if time.Since(h.worked[name]) > maxSilence {
			lines = append(lines, fmt.Sprintf("%s: no transfer has worked in the last %v", printable(name), maxSilence))
		}
	}
	return lines
}

func (h *health) handler(names []string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if stalled := h.stalled(names); stalled != nil {
			http.Error(w, strings.Join(stalled, "\n"), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
