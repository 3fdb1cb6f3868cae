//go:build unix

package redisserver

import (
	"errors"
	"fmt"
)

// StartReplica starts a replica of the server, with the server's options and
// then the given ones. It returns once the replica counts for WAIT.
func (s *Server) StartReplica(options ...Option) *Server {
	s.tb.Helper()
	set := s.settings.with(options...)
	set.role = []string{fmt.Sprintf("replicaof %s %d", host, s.port)}
	replica := start(s.tb, set)
	await(s.tb, "the replica to catch up", func() error { return replica.follows(s) })
	return replica
}

// follows returns an error unless s is an online replica of master.
func (s *Server) follows(master *Server) error {
	return errors.Join(
		s.says("master_link_status:up", "INFO", "replication"),
		master.says(fmt.Sprintf("port=%d,state=online", s.port), "INFO", "replication"),
	)
}
