package transfer

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// nudge wakes the Go runtime when a timer is due. An idle runtime sleeps in
// epoll_wait, which counts whole milliseconds, so its timers fire up to one late. A
// timerfd among its files ends that sleep on time, and takes no thread. Nobody needs
// to read it: the runtime looks at its timers whenever it wakes.
type nudge struct {
	fd   int
	file *os.File // nil where a sandbox has no timerfd
}

func newNudge() nudge {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nudge{}
	}
	return nudge{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}
}

func (n nudge) after(wait time.Duration) {
	if n.file != nil && wait > 0 {
		// Failing that, the timer still fires.
		_ = unix.TimerfdSettime(n.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(wait.Nanoseconds())}, nil)
	}
}

func (n nudge) close() {
	if n.file != nil {
		n.file.Close()
	}
}
