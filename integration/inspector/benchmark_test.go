//go:build integration && linux

package inspector

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	benchQueues = 1000
	benchItems  = 1_000_000

	refreshInterval = 2 * time.Second // as inspector.js is told
	refreshes       = 4
)

// BenchmarkInspector serves 1,000 queues, one of them with a million items, and prints each
// figure beside its target. It runs once, whatever -benchtime says.
func BenchmarkInspector(b *testing.B) {
	server := redisserver.Start(b)
	rdb := server.Client()
	order := func(i int) []byte {
		return fmt.Appendf(nil, `{"@class":"com.shop.Order","id":%d,"customer":"customer-%d","kind":"UNPAID"}`, i, i%5000)
	}
	fill(b, rdb, "large", benchItems, order)
	for i := 1; i < benchQueues; i++ {
		fill(b, rdb, fmt.Sprint("tenant-", i), 20, order)
	}
	cursors := cursorsAtEveryDepth(b, rdb)
	te.OK(b, rdb.ConfigSet(b.Context(), "slowlog-log-slower-than", "500").Err())
	te.OK(b, rdb.ConfigSet(b.Context(), "slowlog-max-len", "100000").Err())
	te.OK(b, rdb.Do(b.Context(), "slowlog", "reset").Err())

	m := measurer{b, startUI(b, server.Addr(), "--allow-changes"), rdb}
	m.report("first page, just after the start", m.milliseconds("", "UTC", "1,000 queues"), "ms", 500)

	var times []float64
	for i, cursor := range cursors { // another zone each time, so that no reading is shared
		times = append(times, m.milliseconds("queue?queue=large&after="+cursor, fmt.Sprintf("Etc/GMT%+d", i-12), "50 items on this page"))
	}
	slices.Sort(times)
	m.report(fmt.Sprintf("page of items, median of %d depths", len(times)), times[len(times)/2], "ms", 100)
	m.report("page of items, slowest", times[len(times)-1], "ms", 100)

	oneCalls, oneTime := m.costOfTabs(1)
	tenCalls, tenTime := m.costOfTabs(10)
	m.report("Redis's commands, one tab on each of two pages", oneCalls, "/s", 0)
	m.report("Redis's commands, ten tabs on each", tenCalls, "/s", 0)
	m.report("Redis's CPU, one tab on each", oneTime, "ms/s", 0)
	m.report("Redis's CPU, ten tabs on each", tenTime, "ms/s", 0)
	m.reportPeaks("browsing")

	m.timeWork("search of every payload", func() {
		page := m.load("queue?queue=large&contains=nobody")
		for next := regexp.MustCompile(`id="continue"[^>]*href="\./(.*?)"`); next.MatchString(page); {
			page = m.load(html.UnescapeString(next.FindStringSubmatch(page)[1]))
		}
		m.expect(page, "Searched 1,000,000 items")
	})
	m.timeWork("health of every queue", func() { m.expect(m.settle(m.load("health")), "Checked 1,000 queues") })
	m.timeWork("count and cancel of the million", func() {
		question := m.settle(m.post("select?queue=large&scope=all", url.Values{"action": {"cancel"}}))
		m.expect(m.settle(m.post(regexp.MustCompile(`confirm\?task=\w+`).FindString(question), nil)), "Cancelled 1,000,000 items")
	})
}

func cursorsAtEveryDepth(b *testing.B, rdb *redis.Client) []string {
	client := rdelay.NewClient(rdb)
	defer client.Close()
	queue := te.Must(admin.Open(client, "large"))
	first := te.Must(queue.Stats(b.Context())).NextDue
	cursors := []string{""}
	for hour := 1; hour <= 24; hour++ {
		selector := admin.Selector{DueAfter: first.Add(time.Duration(hour)*time.Hour - 5*time.Second)}
		cursors = append(cursors, te.Must(queue.Page(b.Context(), selector, admin.PageOptions{Limit: 1})).Next)
	}
	return cursors
}

type measurer struct {
	b   *testing.B
	ui  *program
	rdb *redis.Client
}

func (m measurer) report(what string, figure float64, unit string, target float64) {
	verdict := ""
	if target > 0 {
		if verdict = fmt.Sprintf("target %g: met", target); figure > target {
			verdict = fmt.Sprintf("target %g: MISSED", target)
		}
	}
	fmt.Printf("%-56s %9.1f %-5s %s\n", what, figure, unit, verdict)
}

func (m measurer) expect(page, phrase string) {
	if !strings.Contains(page, phrase) {
		m.b.Fatalf("the page lacks %q:\n%.3000s", phrase, page)
	}
}

func (m measurer) load(address string) string {
	status, page := m.ui.get(m.b, address, nil)
	if status != http.StatusOK {
		m.b.Errorf("%s has the status %d", address, status)
	}
	return page
}

func (m measurer) post(address string, form url.Values) string {
	response, err := http.PostForm(m.ui.url+address, form)
	te.OK(m.b, err)
	defer response.Body.Close()
	return string(te.Must(io.ReadAll(response.Body)))
}

var busy = regexp.MustCompile(`data-refresh="\./([^"]*)"[^>]* data-busy`)

func (m measurer) settle(page string) string {
	for busy.MatchString(page) {
		time.Sleep(refreshInterval / 20)
		page = m.load(busy.FindStringSubmatch(page)[1])
	}
	return page
}

func (m measurer) milliseconds(address, zone, phrase string) float64 {
	started := time.Now()
	_, page := m.ui.get(m.b, address, func(r *http.Request) { r.Header.Set("Cookie", "rdelay-zone="+zone) })
	took := time.Since(started)
	m.expect(page, phrase)
	return took.Seconds() * 1000
}

// costOfTabs refreshes the first page and the large queue's as tabs do, out of step with
// each other. It returns what that costs Redis in a second.
func (m measurer) costOfTabs(tabs int) (commands, milliseconds float64) {
	counters := func() (commands, seconds float64) {
		info := te.Must(m.rdb.Info(m.b.Context()).Result())
		return field(info, "total_commands_processed"), field(info, "used_cpu_user") + field(info, "used_cpu_sys")
	}
	var open sync.WaitGroup
	// The count runs from the middle of one interval to that of another, with every tab open.
	end := time.Now().Add(refreshes*refreshInterval + refreshInterval/2)
	for tab := range tabs {
		for _, address := range []string{"", "queue?queue=large"} {
			open.Go(func() {
				for time.Sleep(time.Duration(tab) * refreshInterval / 10); time.Now().Before(end); time.Sleep(min(refreshInterval, time.Until(end))) {
					m.load(address)
				}
			})
		}
	}
	time.Sleep(refreshInterval / 2)
	commandsBefore, secondsBefore := counters()
	open.Wait()
	commands, seconds := counters()
	period := refreshes * refreshInterval.Seconds()
	return (commands - commandsBefore) / period, 1000 * (seconds - secondsBefore) / period
}

func field(text, name string) float64 {
	return te.Must(strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + `:\s*([\d.]+)`).FindStringSubmatch(text)[1], 64))
}

func (m measurer) timeWork(what string, work func()) {
	started := time.Now()
	work()
	m.report(what, time.Since(started).Seconds(), "s", 0)
	m.reportPeaks("that")
}

// reportPeaks prints the longest call since it last did, and the most memory since the start.
func (m measurer) reportPeaks(during string) {
	var longest time.Duration
	for _, call := range te.Must(m.rdb.SlowLogGet(m.b.Context(), 100_000).Result()) {
		if !strings.EqualFold(call.Args[0], "slowlog") {
			longest = max(longest, call.Duration)
		}
	}
	te.OK(m.b, m.rdb.Do(m.b.Context(), "slowlog", "reset").Err())
	m.report("  longest Redis call during "+during, longest.Seconds()*1000, "ms", 25)
	status := te.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", m.ui.cmd.Process.Pid)))
	m.report("  peak resident memory so far", field(string(status), "VmHWM")*1024/1e6, "MB", 100)
}
