//go:build unix

package redisserver

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed testdata/clock.c
var clockSource string

// WithClockOffset makes the server's clock differ from this host's, by whole
// seconds. It needs Linux and a C compiler.
func WithClockOffset(offset time.Duration) Option {
	return func(s *settings) { s.clockOffset = offset }
}

// clockEnv builds the library that moves the clock, and returns the environment
// that loads it.
func (s *Server) clockEnv() ([]string, error) {
	if s.settings.clockOffset == 0 {
		return nil, nil
	}
	library := filepath.Join(s.dir, "clock.so")
	offset := fmt.Sprintf("-DOFFSET=%d", s.settings.clockOffset/time.Second)
	cc := exec.Command("cc", "-shared", "-fPIC", offset, "-o", library, "-x", "c", "-")
	cc.Stdin = strings.NewReader(clockSource)
	if output, err := cc.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cc: %w\n%s", err, output)
	}
	return []string{"LD_PRELOAD=" + library}, nil
}
