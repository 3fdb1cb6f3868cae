package cli_test

import (
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func payloadsOf(listing string) (payloads [][]byte) {
	for _, text := range column(listing, "payload_base64") {
		payloads = append(payloads, te.Must(base64.StdEncoding.DecodeString(text)))
	}
	return payloads
}

func TestNamedItemsAreActedOnAtOnceAndOthersOnlyWithYes(t *testing.T) {
	s := onRedis(t)
	ids := strings.Fields(s.run("offer", "--codec=text", "q", "a", "b", "c", "--at", "2100-01-01"))
	s.run("offer", "--codec=text", "q", "keyed", "--at", "2100-01-02", "--key", "k")
	before := s.run("export", "q")
	s.refuses(2, "would cancel 1 item, of 4 read", "cancel", "q", "--contains", "b")
	s.refuses(2, "would reschedule 1 item", "reschedule", "q", "--key", "k", "--contains", "e", "--by", "1h")
	preview, _ := s.exits(2, "cancel", "q", "--all", "--json", "--save", filepath.Join(t.TempDir(), "absent", "file"))
	s.says(preview, `{"matched":4,"unreadable":0,"sample":[{"state":"pending","id":"`+ids[0])
	te.Equal(t, "after previews", s.run("export", "q"), before)

	te.Equal(t, "by key", column(s.run("reschedule", "q", "--key", "k", "--by", "-1h", "--json"), "time_ms"), []string{"4102527600000"})
	te.Equal(t, "by IDs", s.run("reschedule", "q", ids[0], ids[1], "--by", "1s", "--spread", "2s"), "Rescheduled 2 items.\n")
	te.Equal(t, "due", column(s.run("ls", "q", "--due-before", "2100-01-01 01:00", "--json"), "time_ms"), []string{"4102444800000", "4102444801000", "4102444802000"})
	stdout, _ := s.exits(3, "reschedule", "q", ids[0], ids[2], "--at", "now")
	te.Equal(t, "one old ID", stdout, "Released 1 item. 1 had already gone.\n")
	te.Equal(t, "ready", s.rdb.LRange(s.ctx, "q", 0, -1).Val(), []string{"c"})

	saved := filepath.Join(t.TempDir(), "saved.jsonl")
	s.run("cancel", "q", "--key", "k", "--save", saved)
	s.refuses(2, "file exists", "cancel", "q", "--all", "--yes", "--save", saved)
	s.run("import", "q", saved)
	te.Equal(t, "restored", column(s.run("ls", "q", "--key", "k", "--json"), "text"), []string{"keyed"})
}

func TestAnOfferAtNowIsDue(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "q", "a", "--at", "now")
	te.Equal(t, "taken", s.run("take", "q"), "a\n")
}

func TestABadSelectorChangesNothing(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "q", `{"kind":"COUPON"}`, `{"kind":"ORDER"}`, "--in", "1h")
	before, saved := s.run("export", "q"), filepath.Join(t.TempDir(), "saved.jsonl")
	for phrase, args := range map[string][]string{
		"(1:12)\n | value.kind = 1\n | ...........^": {"--where", "value.kind = 1"},
		"unknown name kind (1:1)":                    {"--where", `kind == "COUPON"`},
		"was read has value.knid":                    {"--where", `value.knid != "ORDER"`},
		"it is empty":                                {"--contains", ""},
		"given twice":                                {"--contains", "COUPON", "--contains", "kind"},
		"absent.jar":                                 {"--all", "--classpath", "absent.jar"},
		"--due-before: ":                             {"--due-before", "01/02/2027"},
		"none of pending, ready, retrying":           {"--all", "--state", "dead"},
		"no key for ready":                           {"--key", "k", "--state", "ready"},
		"give either IDs or --all":                   {"--state", "pending"},
	} {
		s.refuses(2, phrase, append([]string{"cancel", "q", "--yes", "--save", saved}, args...)...)
	}
	te.Equal(t, "the queue", s.run("export", "q"), before)
	te.Fails(t, te.ErrOf(os.Stat(saved)), os.ErrNotExist)
}

func TestUnreadableItemsAreReportedAndStay(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "--codec=text", "q", `{"kind":"COUPON"}`, "--in", "1h")
	s.with("\x01\x00com.shop.Ite\xed\x04boo\xeb").run("offer", "q", "--raw", "--no-codec-check", "--in", "2h")
	_, stderr := s.exits(3, "ls", "q", "--where", `value.kind != "ORDER"`)
	s.says(stderr, "Left out 1 item that could not be read", "classpath")
	stdout, _ := s.exits(3, "cancel", "q", "--where", `value.kind != "ORDER"`, "--yes", "--json")
	te.Equal(t, "result", stdout, `{"items":1,"unreadable":1}`+"\n")
}

func TestAMisspeltFieldIsNoSuccess(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "q", `{"kind":"COUPON"}`, "--in", "1h", "--codec", "text", "--key", "\xff")
	for _, args := range [][]string{{"ls", "q", "--where", `value.knid != "ORDER"`}, {"cancel", "q", "--where", `value.knid == "COUPON"`, "--yes"}} {
		_, stderr := s.exits(3, args...)
		s.says(stderr, "no item that was read has value.knid")
	}
	te.Equal(t, "a key that is not text", column(s.run("ls", "q", "--where", "value?.note == nil", "--json"), "key_base64"), []string{"/w=="})
}

func TestGuessesAreLabelledAndNeverActedOn(t *testing.T) {
	s := onRedis(t)
	s.with("\x01\x00com.shop.Ite\xedorder-4\xb6\xc0\x01").run("offer", "q", "--raw", "--in", "1h") // "order-46" and 96
	stdout, stderr := s.exits(0, "ls", "q", "--contains", "12315")
	s.says(stdout+stderr, "(guess) com.shop.Item", "Guessed 1 item", "--classpath")
	te.Equal(t, "in JSON", column(s.run("ls", "q", "--contains", "12315", "--json"), "guess"), []string{"true"})
	s.says(s.run("ls", "q", "--contains", "12315", "--csv"), ",guess\n", ",true\n")
	s.refuses(2, "only a guess", "cancel", "q", "--contains", "12315", "--yes")
	s.refuses(3, "enums, times and UUIDs cannot be searched", "ls", "q", "--contains", "COUPON")
	te.Equal(t, "a sure match", s.run("cancel", "q", "--contains", "order-46", "--yes"), "Cancelled 1 item.\n")
}

func TestADecimalKeepsItsDigits(t *testing.T) {
	s := onRedis(t)
	for _, amount := range []string{"19.90", "1234567890.12345678901234"} {
		s.run("offer", "q", amount, "--in", "1h", "--codec", "kryo", "--class", "java.math.BigDecimal")
	}
	te.Equal(t, "shown", column(s.run("ls", "q", "--where", "value == 19.9", "--json"), "value"), []string{"19.90"})
	te.Equal(t, "found", column(s.run("ls", "q", "--where", "value > 100", "--json"), "value"), []string{"1234567890.12345678901234"})
}

func TestATimeInDoubtChangesNothing(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "q", "a", "--at", "@2027010509", "--codec", "text")
	s.refuses(2, "is ambiguous", "offer", "q", "b", "--at", "2027010509")
	s.refuses(2, "is ambiguous", "cancel", "q", "--due-before", "2027010509", "--yes")
	s.refuses(2, "has passed", "reschedule", "q", "--all", "--at", "2020-01-05", "--yes")
	te.Equal(t, "due", column(s.run("ls", "q", "--json"), "time_ms"), []string{"2027010509000"})
}

func TestCSVKeepsFormulasAsText(t *testing.T) {
	s := onRedis(t)
	cells := [][2]string{{"=1+1", "'=1+1"}, {"+1", "'+1"}, {"-1", "'-1"}, {"@a", "'@a"}, {"\t=1", `"\t=1"`}, {" =1", `" =1"`}, {`a,"b" 订单`, `a,"b" 订单`}, {"a\n=b", `"a\n=b"`}}
	for i, cell := range cells {
		s.with(cell[0]).run("offer", "q", "--raw", "--key="+cell[0], "--at", fmt.Sprint("2100-01-0", i+1))
	}
	rows := te.Must(csv.NewReader(strings.NewReader(s.run("ls", "q", "--csv", "--tz", "Asia/Shanghai"))).ReadAll())
	te.Equal(t, "header", strings.Join(rows[0], " "), "state id time key attempts error codec payload payload_base64")
	te.Equal(t, "time", rows[1][2], "2100-01-01T08:00:00.000+08:00")
	for i, cell := range cells {
		row := rows[i+1]
		te.Equal(t, "key, payload and bytes", []string{row[3], row[7], row[8]}, []string{cell[1], cell[1], base64.StdEncoding.EncodeToString([]byte(cell[0]))})
	}
}

func TestAFailedActionLeavesASafeNextStep(t *testing.T) {
	s, dir := onRedis(t), t.TempDir()
	s.with(strings.Repeat(`{"payload":"a","at":"2100-01-01T00:00:00Z"}`+"\n", 600)).run("import", "--codec=text", "q", "-")
	proxy := faultproxy.Start(t, s.addr())
	failing := func(args ...string) string {
		proxy.DropReply(func(c faultproxy.Command) bool { return len(c) > 500 && slices.Contains(c, "redisson_delay_queue:{q}") })
		cmd := s.at("redis://" + proxy.Addr()).command(args...)
		output, _ := cmd.CombinedOutput()
		te.Equal(t, "the exit code after "+string(output), cmd.ProcessState.ExitCode(), 4)
		return string(output)
	}

	advice := failing("reschedule", "q", "--all", "--by", "1h", "--yes")
	s.says(advice, "The outcome is unknown. 500 items may or may not have been changed", "100 left unchanged", "Run the same command again")
	s.at("redis://"+proxy.Addr()).exits(0, "reschedule", "q", "--all", "--by", "1h", "--yes")
	const anHourLater = "4102448400000"
	te.Equal(t, "moved once", s.rdb.ZCount(s.ctx, "redisson_delay_queue_timeout:{q}", anHourLater, anHourLater).Val(), 600)

	saved := filepath.Join(dir, "saved.jsonl")
	s.says(failing("cancel", "q", "--all", "--yes", "--save", saved), "of 600 selected", "may deliver them twice", "a new file")
	te.Equal(t, "those that it never reached are dropped", strings.Count(string(te.Must(os.ReadFile(saved))), "\n") < 600, true)
	s.run("import", "q", saved)
	te.Equal(t, "after the import", len(s.pending("q")), 600)
}
