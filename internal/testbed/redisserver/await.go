//go:build unix

package redisserver

import (
	"fmt"
	"strings"
	"time"
)

// await polls, since servers announce none of the states that it waits for.
func await(tb TB, what string, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			tb.Fatalf("redisserver: waited %v for %s: %v", patience, what, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// says returns an error unless the reply to the command holds want.
func (s *Server) says(want string, command ...any) error {
	reply, err := s.do(command...).Result()
	if err != nil {
		return fmt.Errorf("%v on %s: %w", command, s.Addr(), err)
	}
	if !strings.Contains(fmt.Sprint(reply), want) {
		return fmt.Errorf("%v on %s lacks %q: %v", command, s.Addr(), want, reply)
	}
	return nil
}

func answering(servers []*Server) []*Server {
	var up []*Server
	for _, server := range servers {
		if server.answers() {
			up = append(up, server)
		}
	}
	return up
}

func addrs(servers []*Server) []string {
	addrs := make([]string, len(servers))
	for i, server := range servers {
		addrs[i] = server.Addr()
	}
	return addrs
}
