//go:build integration

package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func (s shell) offersAndTakes(flags ...string) {
	s.t.Helper()
	s.run(append(flags, "offer", "--codec=text", "smoke", "a", "--in", "10ms")...)
	s.says(s.run(append(flags, "queues")...), "smoke")
	te.Equal(s.t, "taken", s.run(append(flags, "take", "smoke")...), "a\n")
}

func TestEveryServerAndProtocol(t *testing.T) {
	for _, flavor := range redisserver.Flavors() {
		t.Run(string(flavor), func(t *testing.T) {
			s, _ := onServer(t, redisserver.WithFlavor(flavor))
			s.offersAndTakes()
			s.at(s.url + "/3?protocol=2").offersAndTakes()
			s.says(s.run("import", "orders", "../../admin/testdata/export-v1.jsonl"), "Imported 9 items.")
			s.says(s.run("export", "orders"), `{"end":9}`)
		})
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	s := newShell(t, "redis://"+cluster.Addrs()[0], cluster.Client())
	s.offersAndTakes()
	s.at(s.url + "?addr=" + cluster.Addrs()[1]).offersAndTakes()

	names := []string{"a", "b", "c"} // one on each master
	for _, name := range names {
		s.run("offer", "--codec=text", name, "x", "--in", "1h")
	}
	te.Equal(t, "queues", column(s.run("queues", "--json"), "queue"), []string{"a", "b", "c", "smoke"}) // smoke is empty, but has a record

	s.start("transfer", "a", "b", "--listen", "").line()
	s.await("only c lacks a subscriber", func() bool {
		findings, _ := s.exits(3, "doctor", "--json")
		return slices.Equal(column(findings, "queue"), []string{"", "", "", "c"})
	})
	findings, _ := s.exits(3, "doctor", "a", "--json")
	te.Equal(t, "servers", column(findings, "server"), []string{cluster.MasterFor("a").Addr()})

	s.with(s.run("export", "a")).run("import", "b", "-")
	te.Equal(t, "imported", s.pending("b"), []string{"x", "x"})
	s.killAndFinishMigration("{jobs}:old", "jobs")
	s.killAndFinishMigration("another slot", "tasks")
	s.refuses(2, "hash tag", "ls", "a{b")
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	group := redisserver.StartSentinel(t)
	s := newShell(t, "redis://"+group.Addrs()[0], group.Client())
	s.refuses(2, "master_name", "queues")
	s.at(s.url+"?master_name=m&route_randomly=true").refuses(2, "need the master", "queues")
	s.at(s.url+"?master_name=typo").refuses(1, `no master named "typo"; master_name must be one of ["master"]`, "queues")
	s.at("redis://"+group.Master().Addr()+"?master_name=m").refuses(1, "not a sentinel", "queues")
	s = s.at(s.url + "?master_name=" + redisserver.MasterName + "&addr=" + group.Addrs()[1])
	s.offersAndTakes()
	findings, _ := s.exits(3, "doctor", "smoke", "--json")
	te.Equal(t, "findings", column(findings, "topic"), []string{"persistence"})

	// Connections that are open, as the sentinels' own, stay logged in.
	te.OK(t, s.rdb.ConfigSet(s.ctx, "requirepass", "data").Err())
	s.refuses(1, "the master needs a password (NOAUTH); give it with --password-env", "queues")
	for _, sentinel := range group.Sentinels() {
		te.OK(t, sentinel.Client().ACLSetUser(s.ctx, "default", "resetpass", ">watch").Err())
	}
	s.refuses(1, "the sentinel needs a password (NOAUTH); give it with --sentinel-password-env", "queues")
	s.run("queues", "--password-file", s.file("data"), "--sentinel-password-file", s.file("watch"))
}

// file returns the path of a new file.
func (s shell) file(content string) string {
	path := filepath.Join(s.t.TempDir(), "file")
	te.OK(s.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAPasswordFromAVariableOrAFile(t *testing.T) {
	socket := filepath.Join(te.Must(os.MkdirTemp("", "rdelay")), "socket") //nolint:usetesting // t.TempDir may be too long for one
	t.Cleanup(func() { os.RemoveAll(filepath.Dir(socket)) })
	s, server := onServer(t, redisserver.WithConfig("unixsocket "+socket))
	te.OK(t, s.rdb.ConfigSet(s.ctx, "requirepass", "UTC").Err())
	s.refuses(1, "needs a password (NOAUTH); give it with --password-env or --password-file, or in the URL as redis://USER:PASSWORD@", "queues")
	s.offersAndTakes("--password-env", "TZ")
	for _, content := range []string{"UTC", "UTC\n", "\uFEFFUTC\r\n\r\n"} {
		s.run("queues", "--password-file", s.file(content))
	}
	s.refuses(1, "refused the user or the password", "queues", "--password-file", s.file("wrong"))
	s.refuses(2, "one line", "queues", "--password-file", s.file("user\nUTC\n"))
	s.at("redis://:UTC@"+server.Addr()).refuses(2, "keep one", "queues", "--password-env", "TZ")
	for _, flag := range []string{"--password-env", "--password-file"} {
		if _, stderr := s.exits(2, "queues", flag, "s3cret"); !strings.Contains(stderr, flag) || strings.Contains(stderr, "s3cret") {
			t.Errorf("with the password itself after %s: %s", flag, stderr)
		}
	}

	s.at("unix://"+socket+"?password=UTC").refuses(2, "write unix://USER:PASSWORD@/PATH", "queues")
	s.at("unix://:UTC@" + socket).offersAndTakes()
}

func TestTLS(t *testing.T) {
	s, server := onServer(t, redisserver.WithTLS())
	s.refuses(2, "rediss", "queues", "--tls-ca", server.CertFile())
	s.refuses(1, "for TLS the scheme is rediss", "queues")
	s = s.at("rediss://" + server.Addr())
	s.refuses(1, "to trust its authority, give --tls-ca", "queues")
	s.refuses(2, "--tls-cert needs --tls-key", "queues", "--tls-cert", server.CertFile())
	s.refuses(2, "--tls-key needs --tls-cert", "queues", "--tls-key", server.CertFile())
	s.refuses(1, "other.test; give a name that the certificate has", "queues", "--tls-ca", server.CertFile(), "--tls-server-name", "other.test")
	s.offersAndTakes("--tls-ca", server.CertFile())

	te.OK(t, s.rdb.ConfigSet(s.ctx, "tls-auth-clients", "yes").Err())
	s.refuses(1, "wants a client certificate", "queues", "--tls-ca", server.CertFile())
	s.run("queues", "--tls-ca", server.CertFile(), "--tls-cert", server.CertFile(), "--tls-key", filepath.Join(filepath.Dir(server.CertFile()), "key.pem"))

	plain := "rediss://" + redisserver.Start(t).Addr() + "?dial_timeout=200ms&max_retries=-1"
	s.at(plain).refuses(1, "without TLS the scheme is redis", "queues")
}

func TestAPasswordIsNeverPrinted(t *testing.T) {
	s, server := onServer(t)
	addr := server.Addr()
	te.OK(t, s.rdb.ConfigSet(s.ctx, "requirepass", "s3cret/@").Err())
	s.refuses(1, "NOAUTH", "queues")
	s.at("redis://:s3cret%2F%40@" + addr).offersAndTakes()

	for _, url := range []string{
		"redis://:s3cret@" + addr, "redis://:s3cret/@@" + addr, "redis://u:1/s3cret@" + addr, "redis://u:s3cret%@" + addr,
		"u:s3cret@" + addr, "http://:s3cret@" + addr, "redis://:s3cret@" + addr + "/x", "redis://" + addr + "?master_name=m&password=a&s3cret",
		"redis://" + addr + "?master_name=m&password=%&s3cret",
	} {
		for _, args := range [][]string{{"queues"}, {"--help"}} {
			output, _ := s.at(url).command(args...).CombinedOutput()
			if len(output) == 0 || strings.Contains(string(output), "s3cret") {
				t.Errorf("with %s, rdelay %s printed %q", url, args, output)
			}
		}
	}
	for _, misplaced := range []string{"redis://:s3cret@" + addr, "-url=redis://:s3cret@" + addr, "--tz=redis://" + addr + "?password=s3cret"} {
		if _, stderr := s.exits(2, misplaced); strings.Contains(stderr, "s3cret") {
			t.Errorf("rdelay %s printed %q", misplaced, stderr)
		}
	}
}
