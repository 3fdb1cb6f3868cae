//go:build unix

package redisserver

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"
)

// patience bounds every wait. It is generous, as only a failure uses it up.
const patience = time.Minute

var errPortTaken = errors.New("port is taken")

// process is one run of a server program.
type process struct {
	cmd    *exec.Cmd
	log    *serverLog
	exited chan struct{}
}

// startProcess learns from the log that the server is up. A PING could reach a
// stranger who holds the port, or be refused by the configuration under test.
func startProcess(dir string, env []string, binary string, args ...string) (*process, error) {
	p := &process{
		cmd:    exec.Command(binary, args...),
		log:    &serverLog{ready: make(chan struct{})},
		exited: make(chan struct{}),
	}
	p.cmd.Dir = dir
	p.cmd.Env = append(p.cmd.Environ(), env...)
	p.cmd.Stdout, p.cmd.Stderr = p.log, p.log
	p.cmd.SysProcAttr = dieWithParent()
	p.cmd.WaitDelay = patience // A forked snapshot writer can outlive the server.
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // Being killed is the usual end.
	}()

	select {
	case <-p.log.ready:
		return p, nil
	case <-p.exited:
		if strings.Contains(p.log.String(), "Address already in use") {
			return nil, fmt.Errorf("%w:\n%s", errPortTaken, p.log)
		}
		return nil, fmt.Errorf("%s exited:\n%s", binary, p.log)
	case <-time.After(patience):
		p.kill()
		return nil, fmt.Errorf("%s is not ready after %v:\n%s", binary, patience, p.log)
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.exited
}

var readyLine = regexp.MustCompile(`Ready to accept connections|Sentinel ID is`)

// serverLog keeps a server's output, and closes ready when that says it listens.
type serverLog struct {
	ready chan struct{}

	mu   sync.Mutex
	text strings.Builder
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(p)
	select {
	case <-l.ready:
	default:
		if readyLine.MatchString(l.text.String()) {
			close(l.ready)
		}
	}
	return len(p), nil
}

func (l *serverLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
