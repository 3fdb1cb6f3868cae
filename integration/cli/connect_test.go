//go:build integration

package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func (s shell) offersAndTakes(flags ...string) {
	s.t.Helper()
	s.run(append(flags, "offer", "smoke", "a", "--in", "10ms")...)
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
		s.run("offer", name, "x", "--in", "1h")
	}
	te.Equal(t, "queues", column(s.run("queues", "--json"), "queue"), names)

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
	s = s.at(s.url + "?master_name=" + redisserver.MasterName + "&addr=" + group.Addrs()[1])
	s.offersAndTakes()
	findings, _ := s.exits(3, "doctor", "smoke", "--json")
	te.Equal(t, "findings", column(findings, "topic"), []string{"persistence"})
}

func TestTLS(t *testing.T) {
	s, server := onServer(t, redisserver.WithTLS())
	s.refuses(2, "rediss", "queues", "--tls-ca", server.CertFile())
	s = s.at("rediss://" + server.Addr())
	s.refuses(1, "certificate", "queues")
	s.refuses(2, "--tls-key", "queues", "--tls-cert", server.CertFile())
	s.offersAndTakes("--tls-ca", server.CertFile())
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

func TestAURLIsNeverTakenForAName(t *testing.T) {
	s, server := onServer(t)
	url := "redis://:s3cret@" + server.Addr()
	for _, args := range [][]string{{"doctor", url}, {"stat", "orders", url}, {"export", url}, {"offer", url, "x", "--in", "1h"}} {
		stdout, stderr := s.exits(2, args...)
		te.Equal(t, "output", stdout+stderr, "rdelay: an argument is a server's URL; put --url before it\n")
	}
	s.run("offer", "servers", url, "--in", "1h")
}

func TestVersionHelpAndCompletionNeedNoRedis(t *testing.T) {
	t.Parallel()
	s := newShell(t, "not a URL", nil)
	s.says(s.run("--version"), "rdelay version ", "(go1.")
	s.says(s.run("help", "import"), "Examples:")
	s.says(s.run("completion", "bash"), "__start_rdelay")
	s.says(s.run("__complete", "offer", "q", "--codec", ""), "kryo\n")
}
