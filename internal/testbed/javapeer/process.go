//go:build unix

package javapeer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// Option changes how a program starts.
type Option func(*launch)

type launch struct {
	args     []string
	jvmFlags []string
	timeout  time.Duration
}

// WithArgs sets the arguments of the main method.
func WithArgs(args ...string) Option {
	return func(l *launch) { l.args = args }
}

// WithJVMFlags replaces the default flags, which give up peak speed for a quick
// start. With no flags the JVM runs as it does in production.
func WithJVMFlags(flags ...string) Option {
	return func(l *launch) { l.jvmFlags = flags }
}

// WithTimeout sets how long the program may take to read or write a line, or to
// exit. The default is a minute.
func WithTimeout(timeout time.Duration) Option {
	return func(l *launch) { l.timeout = timeout }
}

// Process is a running Java program. Its errors quote its standard error.
type Process struct {
	cmd     *exec.Cmd
	timeout time.Duration
	stdin   *os.File
	stdout  *os.File
	lines   *bufio.Reader
	stderr  lockedBuffer

	exited  chan struct{}
	exitErr error

	asking sync.Mutex
}

// Start runs the program's main class, and kills it on cleanup.
func (p *Program) Start(tb TB, mainClass string, options ...Option) *Process {
	tb.Helper()
	l := launch{
		jvmFlags: []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"},
		timeout:  time.Minute,
	}
	for _, option := range options {
		option(&l)
	}
	process, err := startJava(l.timeout, slices.Concat([]string{
		"-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		// The JVM's own warnings go to standard output otherwise.
		"-Xlog:disable", "-Xlog:all=warning:stderr",
	}, l.jvmFlags, []string{"-cp", p.classpath, mainClass}, l.args))
	if err != nil {
		tb.Fatalf("javapeer: start %s: %v", mainClass, err)
	}
	tb.Cleanup(func() {
		process.Kill()
		process.stdin.Close()
		process.stdout.Close()
	})
	return process
}

// startJava makes its own pipes, which have deadlines and outlast Wait.
func startJava(timeout time.Duration, args []string) (*Process, error) {
	cmd, err := command("java", args...)
	if err != nil {
		return nil, err
	}
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childOut.Close()

	p := &Process{
		cmd: cmd, timeout: timeout, exited: make(chan struct{}),
		stdin: stdin, stdout: stdout, lines: bufio.NewReader(stdout),
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.stderr
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		defer close(p.exited)
		p.exitErr = cmd.Wait()
	}()
	return p, nil
}

// Send writes a line to the program's standard input.
func (p *Process) Send(line string) error {
	err := p.stdin.SetWriteDeadline(time.Now().Add(p.timeout))
	if err == nil {
		_, err = io.WriteString(p.stdin, line+"\n")
	}
	if err != nil {
		return p.abort("send", err)
	}
	return nil
}

// Receive reads the next line of the program's standard output, of any length.
func (p *Process) Receive() (string, error) {
	var line string
	err := p.stdout.SetReadDeadline(time.Now().Add(p.timeout))
	if err == nil {
		line, err = p.lines.ReadString('\n')
	}
	if err != nil {
		return "", p.abort("receive", err)
	}
	return strings.TrimSuffix(line, "\n"), nil
}

// Ask sends a line and receives one. Concurrent calls take turns.
func (p *Process) Ask(line string) (string, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if err := p.Send(line); err != nil {
		return "", err
	}
	return p.Receive()
}

// Exit closes the program's standard input and waits for it to succeed.
func (p *Process) Exit() error {
	p.stdin.Close()
	select {
	case <-p.exited:
		if p.exitErr != nil {
			return p.abort("exit", p.exitErr)
		}
		return nil
	case <-time.After(p.timeout):
		return p.abort("exit", os.ErrDeadlineExceeded)
	}
}

// Kill ends the program as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.exited
}

// Stderr returns what the program has written to its standard error.
func (p *Process) Stderr() string { return p.stderr.String() }

// abort kills the program, or a late reply would answer the next question.
func (p *Process) abort(step string, err error) error {
	p.Kill()
	return fmt.Errorf("java: %s: %w\n%s", step, err, p.Stderr())
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
