package cli_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestDemoLeavesNothingBehind(t *testing.T) {
	s := onRedis(t)
	s.says(s.run("demo", "--url", s.url), "order-2  paid", "order-4  closed unpaid", "Done: 0 pending, 0 ready.")
	te.Equal(t, "keys", te.Keys(s.ctx, s.rdb), nil)
}

func TestOfferListRescheduleCancelAndTake(t *testing.T) {
	s := onRedis(t)
	id := strings.TrimSpace(s.run("offer", "orders", "order-42", "--at", "2100-01-05 09:00:00", "--tz", "Asia/Shanghai", "--key", "k", "--codec", "kryo"))
	te.Equal(t, "table", s.run("ls", "orders"), fmt.Sprintf(
		"%-30s  DUE                  KEY  CODEC  PAYLOAD\n%s  2100-01-05 01:00:00  k    kryo   order-42\n", "ID", id))
	te.Equal(t, "JSON", s.run("ls", "orders", "--json"),
		`{"state":"pending","id":"`+id+`","time_ms":4102794000000,"key":"k","codec":"kryo","class":"java.lang.String","text":"order-42","value":"order-42","payload_base64":"A29yZGVyLTSy"}`+"\n")
	s.refuses(3, id, "offer", "orders", "again", "--in", "1h", "--key", "k", "--codec", "kryo")
	s.refuses(2, "kryo of java.lang.String, and this is text", "offer", "orders", "plain", "--in", "1h", "--codec", "text")

	ids := s.with("\uFEFFa\r\n\r\nb").run("offer", "orders", "--in", "2d")
	te.Equal(t, "pending", s.pending("orders"), []string{"a", "b", "order-42"})
	te.Equal(t, "cancelled", column(s.with(ids).run("cancel", "orders", "--json"), "cancelled"), []string{"true", "true"})

	s.run("reschedule", "orders", id, "--in", "1h")
	stdout, _ := s.exits(3, "cancel", "orders", id)
	te.Equal(t, "the old ID", stdout, id+" not pending\n")
	s.refuses(3, "no item came", "take", "orders", "--timeout", "50ms")
	s.run("reschedule", "orders", "--key", "k", "--in", "0")
	te.Equal(t, "taken", s.run("take", "orders"), "order-42\n")
	s.refuses(3, "not pending", "reschedule", "orders", "--key", "k", "--in", "1h")
}

func TestBytesPassThroughPipesAndNeverAsControlCodes(t *testing.T) {
	s := onRedis(t)
	const codes = "\x1b[2J\x07\u009b\u202e\x7f\tend"
	s.run("offer", codes, codes, "--in", "0", "--key", codes, "--codec", "kryo")
	s.with(codes+"\xff\x00\r\n").run("offer", codes, "--raw", "--no-codec-check", "--in", "1ms")
	for _, args := range [][]string{
		{"queues"}, {"stat"}, {"doctor"}, {"ls", codes}, {"export", codes}, {"cancel", codes, codes}, {"import", "q", codes}, {codes},
	} {
		for _, format := range []string{"--json=false", "--json"} {
			output, _ := s.command(append(args, format)...).CombinedOutput()
			if len(output) == 0 || strings.ContainsAny(string(output), "\x1b\x07\u009b\u202e\x7f\t\x00\r") {
				t.Errorf("rdelay %q %s printed %q", args, format, output)
			}
		}
	}
	te.Equal(t, "taken", s.run("take", codes), `"\x1b[2J\a\u009b\u202e\x7f\tend"`+"\n")
	te.Equal(t, "raw", s.run("take", codes, "--raw"), codes+"\xff\x00\r\n")
}

func TestTakePutsBackWhatItCannotPrint(t *testing.T) {
	s := onRedis(t)
	s.rdb.RPush(s.ctx, "orders", "a")
	reader, writer, err := os.Pipe()
	te.OK(t, err)
	reader.Close()
	defer writer.Close()
	cmd := s.command("take", "orders")
	cmd.Stdout = writer
	te.Equal(t, "failed", cmd.Run() != nil, true)
	te.Equal(t, "ready", s.rdb.LRange(s.ctx, "orders", 0, -1).Val(), []string{"a"})
}

func TestALargePayloadNamesTheFlagThatAllowsIt(t *testing.T) {
	s := onRedis(t)
	s.rdb.RPush(s.ctx, "orders", strings.Repeat("x", 1<<20+1))
	s.with(s.run("export", "orders")).refuses(2, "see --max-payload", "import", "copy", "-", "--max-payload", "1")
}

func TestQueuesAndStatLookWithoutMoving(t *testing.T) {
	s := onRedis(t)
	s.refuses(3, "no delayed queue", "stat")
	s.run("offer", "--codec=text", "orders", "due", "--at", "2020-01-01")
	s.run("offer", "--codec=text", "orders", "a", "b", "--in", "30m")
	s.run("offer", "--codec=text", "{shop}:a", "c", "--in", "90d")
	s.rdb.RPush(s.ctx, "{orders}", "another program's")

	queues := s.run("queues", "--json")
	te.Equal(t, "names", column(queues, "queue"), []string{"orders", "{shop}:a"})
	te.Equal(t, "aliases", column(queues, "alias"), []string{"", ""})
	te.Equal(t, "ready", column(queues, "ready"), []string{"0", "0"})
	s.says(s.run("stat", "orders"), "3 pending, 0 ready", "since 2020-01-01 00:00:00",
		"now  1  "+strings.Repeat("█", 20)+"\n", "within 1h  2  "+strings.Repeat("█", 40)+"\n", "later  0\n")
	s.says(s.run("stat", "{shop}:a", "--json"), `{"within":"30d","items":0},{"within":"later","items":1}]`)
	_, stderr := s.exits(0, "ls", "orders", "-n", "2")
	s.says(stderr, "more than these 2")
	s.says(s.run("__complete", "ls", "or"), "orders\n")
	te.Equal(t, "pending", s.pending("orders"), []string{"due", "a", "b"})

	s.rdb.Set(s.ctx, "{shop}:a", "foreign", 0)
	for _, args := range [][]string{{"queues"}, {"stat"}, {"stat", "{shop}:a", "orders"}} {
		stdout, stderr := s.exits(1, append(args, "--json")...)
		te.Equal(t, "beside a damaged queue", column(stdout, "queue"), []string{"orders"})
		s.says(stderr, "is a string")
	}
}

func TestPauseAndResume(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "orders", "a", "--in", "1h")
	s.refuses(2, "name is empty", "pause", "orders", "")
	s.says(s.run("resume", "orders"), "orders was not paused")
	stdout, stderr := s.exits(3, "pause", "ordres", "orders")
	s.says(stdout+stderr, "of orders. Take and Java consumers go on.\n", `no queue "ordres" is known`)
	s.refuses(3, "rdelay register", "resume", "ordres")
	s.run("register", "new")
	s.run("pause", "new")
	s.says(s.run("stat", "orders"), "workers have been paused for", "rdelay resume orders")
	te.Equal(t, "paused, with items or none", column(s.run("queues", "--json"), "paused"), []string{"true", "true"})
	s.says(s.run("queues"), "paused")
	s.says(s.run("resume", "orders", "--json"), `{"queue":"orders","paused":false}`)
	te.Equal(t, "paused", column(s.run("stat", "orders", "--json"), "paused"), []string{"false"})
}

func TestDeadLetters(t *testing.T) {
	s := onRedis(t)
	s.rdb.RPush(s.ctx, "orders", "a", "b", "c")
	client := rdelay.NewClient(s.rdb)
	defer client.Close()
	ready := te.Must(blocking.Open(s.ctx, client, "orders", compat.String()))
	ctx, stop := context.WithCancel(s.ctx)
	ended := make(chan error)
	go func() {
		ended <- worker.Run(ctx, ready, func(context.Context, worker.Message[string]) error { return worker.NoRetry(errors.New("no\nstock")) })
	}()
	s.await("all are dead", func() bool { return te.Must(worker.ReadStats(s.ctx, ready)).Dead == 3 })
	stop()
	te.OK(t, te.Receive(s.ctx, t, ended))

	s.says(s.run("dead", "ls", "orders"), `"no\nstock"`)
	dead := s.run("dead", "ls", "orders", "--json")
	te.Equal(t, "found by their error", s.run("ls", "orders", "--error", "stock", "--json"), dead)
	ids, texts := column(dead, "id"), column(dead, "text")
	s.refuses(2, "--yes", "dead", "purge", "orders", "--all")
	s.refuses(2, "either IDs or --all", "dead", "purge", "orders", "--yes")
	te.Equal(t, "sent back", s.run("dead", "send-back", "orders", ids[1], "--yes"), "Sent back 1 item.\n")
	s.exits(3, "dead", "purge", "orders", ids[1], "--yes")
	te.Equal(t, "purged", s.run("dead", "purge", "orders", "--all", "--yes", "--json"), `{"items":2}`+"\n")
	te.Equal(t, "ready", s.rdb.LRange(s.ctx, "orders", 0, -1).Val(), texts[1:2])
}

func TestBadInputChangesNothing(t *testing.T) {
	s := onRedis(t)
	for line, phrase := range map[string]string{
		"lss":                                   "unknown command",
		"ls":                                    "usage: rdelay ls QUEUE",
		"ls q --state late":                     "none of pending",
		"ls q --tz Mars/Olympus":                "unknown time zone",
		"dead":                                  "needs ls",
		"offer q x":                             "[in at] is required",
		"offer q x --in 30":                     "not a delay",
		"offer q x --at 01/02/2027":             "not a time",
		"offer q x --in 1s --codec fst":         "the codecs are",
		"offer q x --in 1s --key= --codec text": "a key needs",
		"offer q x --in 1s --replace":           "needs --key",
		"offer q x y --in 1s --key k --replace": "names one item",
		"offer q x --in 1s --url=":              "it is empty",
		"offer q --in 1s --max-payload 1":       "line 1 has over 1 MiB",
		"offer q --in 1s --raw --max-payload 1": "over 1 MiB",
		"cancel q 42":                           "not an ID",
		"reschedule q 5f0c.3 --in 1s":           "needs --state retrying",
		"reschedule q --in 1s":                  "either an ID or --key",
		"import q absent.jsonl":                 "no such file",
		"migrate a b":                           "--yes",
		"doctor --repair":                       "--yes",
	} {
		s.with(strings.Repeat("x", 2<<20)).refuses(2, phrase, strings.Fields(line)...)
	}
	te.Equal(t, "keys", te.Keys(s.ctx, s.rdb), nil)
}

func TestALostReplyHasItsOwnExitCode(t *testing.T) {
	s := onRedis(t)
	proxy := faultproxy.Start(t, s.addr())
	proxy.DropReply(func(c faultproxy.Command) bool { return strings.Contains(strings.Join(c, " "), "order-42") })
	s.at("redis://"+proxy.Addr()).refuses(4, "outcome unknown", "offer", "orders", "order-42", "--in", "1h", "--codec", "text")
	te.Equal(t, "pending", s.pending("orders"), []string{"order-42"})
}

func TestCtrlCStopsCleanly(t *testing.T) {
	s := onRedis(t)
	offer := s.start("offer", "--codec=text", "orders", "--in", "0")
	fmt.Fprint(offer.stdin, "whole\nhalf a li")
	offer.line()
	te.Equal(t, "offer", offer.stop(os.Interrupt), 130)
	te.Equal(t, "pending", s.pending("orders"), []string{"whole"})

	watch := s.start("stat", "orders", "--watch", "--json")
	s.says(watch.line(), `"pending":1`)
	take := s.start("take", "orders", "--count", "2")
	te.Equal(t, "taken", take.line(), "whole")
	s.await("the watch shows that", func() bool { return strings.Contains(watch.line(), `"pending":0`) })
	te.Equal(t, "take", take.stop(os.Interrupt), 130)
	te.Equal(t, "watch", watch.stop(os.Interrupt), 0)
}

func TestAURLIsNeverTakenForAName(t *testing.T) {
	s := onRedis(t)
	url := "redis://:s3cret@" + s.addr()
	for _, args := range [][]string{{"doctor", url}, {"stat", "orders", url}, {"export", url}, {"offer", url, "x", "--in", "1h"}} {
		stdout, stderr := s.exits(2, args...)
		te.Equal(t, "output", stdout+stderr, "rdelay: an argument is a server's URL; put --url before it\n")
	}
	s.run("offer", "--codec=text", "servers", url, "--in", "1h")
}

func TestVersionHelpAndCompletionNeedNoRedis(t *testing.T) {
	t.Parallel()
	s := newShell(t, "not a URL", nil)
	s.says(s.run("--version"), "rdelay version ", "(go1.")
	s.says(s.run("help", "import"), "Examples:")
	s.says(s.run("completion", "bash"), "__start_rdelay")
	s.says(s.run("__complete", "offer", "q", "--codec", ""), "kryo\n")
}
