//go:build unix

package redisserver

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"
)

const host = "127.0.0.1"

// TB is the part of testing.TB that this package needs.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Server is one server, which keeps its port and its data across restarts.
type Server struct {
	tb       TB
	settings settings
	binary   string
	dir      string
	port     int
	process  *process
	frozen   bool
}

// Start starts a server and returns once it accepts connections.
func Start(tb TB, options ...Option) *Server {
	tb.Helper()
	return start(tb, settings{flavor: Default}.with(options...))
}

func start(tb TB, set settings) *Server {
	tb.Helper()
	if test, ok := tb.(interface{ Skipf(string, ...any) }); ok && set.flavor.leftOut() {
		test.Skipf("%s is not installed, since test.sh found no micromamba", set.flavor)
	}
	binary, err := set.flavor.binary()
	if err != nil {
		tb.Fatalf("redisserver: %v", err)
	}
	s := &Server{tb: tb, settings: set, binary: binary, dir: tb.TempDir()}

	// Only the server's own bind can tell that a port is free without a race.
	for range 20 {
		if err = s.launchOn(randomPort()); !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		tb.Fatalf("redisserver: %v", err)
	}
	tb.Cleanup(s.Kill)
	return s
}

// randomPort stays below the ephemeral range, also with the 10000 that the
// cluster bus adds, so that no outgoing connection takes a killed server's port.
func randomPort() int { return 12000 + rand.IntN(10000) }

func (s *Server) launchOn(port int) error {
	// Other tests find the port taken for UDP, also while this server is killed.
	reservation, err := net.ListenPacket("udp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("%w: %w", errPortTaken, err)
	}
	s.tb.Cleanup(func() { reservation.Close() })

	s.port = port
	lines := []string{
		"bind " + host,
		fmt.Sprint("port ", port),
		`save ""`,
		"repl-diskless-sync-delay 0",
	}
	if s.settings.tls {
		tlsLines, err := s.setUpTLS()
		if err != nil {
			return err
		}
		lines = append(lines, tlsLines...)
	}
	if !s.settings.sentinel {
		lines = append(lines, s.settings.flavor.config()...)
	}
	lines = slices.Concat(lines, s.settings.role, s.settings.config)
	if err := os.WriteFile(s.configFile(), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	return s.launch()
}

func (s *Server) configFile() string { return filepath.Join(s.dir, "redis.conf") }

func (s *Server) launch() error {
	args := []string{s.configFile()}
	if s.settings.sentinel {
		args = append(args, "--sentinel")
	}
	env, err := s.clockEnv()
	if err != nil {
		return err
	}
	p, err := startProcess(s.dir, env, s.binary, args...)
	if err != nil {
		return err
	}
	s.process, s.frozen = p, false
	return nil
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return net.JoinHostPort(host, strconv.Itoa(s.port)) }

// Options returns new options for a client of the server.
func (s *Server) Options() *redis.Options {
	return &redis.Options{Addr: s.Addr(), TLSConfig: s.tlsConfig()}
}

// Client returns a new client of the server, which is closed on cleanup.
func (s *Server) Client() *redis.Client {
	return closeOnCleanup(s.tb, redis.NewClient(s.Options()))
}

func closeOnCleanup[C redis.UniversalClient](tb TB, client C) C {
	tb.Cleanup(func() { client.Close() })
	return client
}

// Log returns what the server has logged since it last started.
func (s *Server) Log() string { return s.process.log.String() }

// Kill ends the server as kill -9 does, and waits until it is gone. It does
// nothing to a server that is not running.
func (s *Server) Kill() { s.process.kill() }

// Restart kills the server if it runs, and starts it again on the same port and
// directory. Data survives only if it was persisted: see [WithConfig].
func (s *Server) Restart() {
	s.tb.Helper()
	s.Kill()
	if err := s.launch(); err != nil {
		s.tb.Fatalf("redisserver: restart %s: %v", s.Addr(), err)
	}
}

// Freeze suspends the server. Its connections stay open and the kernel accepts
// new ones, but nothing is answered until [Server.Thaw].
func (s *Server) Freeze() {
	s.tb.Helper()
	s.signal(syscall.SIGSTOP)
	s.frozen = true
}

// Thaw lets a frozen server go on.
func (s *Server) Thaw() {
	s.tb.Helper()
	s.signal(syscall.SIGCONT)
	s.frozen = false
}

func (s *Server) signal(signal syscall.Signal) {
	s.tb.Helper()
	if err := s.process.cmd.Process.Signal(signal); err != nil {
		s.tb.Fatalf("redisserver: signal %s: %v", s.Addr(), err)
	}
}

// answers reports whether the server is neither killed nor frozen.
func (s *Server) answers() bool {
	select {
	case <-s.process.exited:
		return false
	default:
		return !s.frozen
	}
}

// do sends a command on a connection of its own, so that a test that counts
// connections sees none of this package's.
func (s *Server) do(args ...any) *redis.Cmd {
	options := s.Options()
	options.Protocol = 2
	client := redis.NewClient(options)
	defer client.Close()
	return client.Do(context.Background(), args...)
}

func (s *Server) mustDo(args ...any) *redis.Cmd {
	s.tb.Helper()
	cmd := s.do(args...)
	if err := cmd.Err(); err != nil {
		s.tb.Fatalf("redisserver: %v on %s: %v", args, s.Addr(), err)
	}
	return cmd
}
