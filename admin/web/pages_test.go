package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestTroubleComesFirst(t *testing.T) {
	t.Parallel()
	s := serve(t, te.New(t), web.Options{})
	s.offer("busy", "a", "b", "c")
	s.offer("calm", "a")
	s.offer("paused", "a", "b")
	te.OK(t, s.queue("paused").Pause(s.Ctx))
	s.offerAt("stalled", "a", time.Now().Add(-3*time.Hour))
	s.offer("wrong", "a")
	te.OK(t, s.Redis.Set(s.Ctx, "wrong", "not a list", 0).Err())

	page := s.await("", "5 queues · 5 need attention").says(200, "Overdue 3h", "Paused", "Unreadable", "No subscriber")
	te.Equal(t, "by status", page.rows(), []string{"wrong", "stalled", "paused", "busy", "calm"})
	te.Equal(t, "by count", s.get("?sort=pending").rows(), []string{"busy", "paused", "calm", "stalled", "wrong"})
	te.Equal(t, "by name, reversed", s.get("?sort=name&reverse=yes").rows(), []string{"wrong", "stalled", "paused", "calm", "busy"})
	te.Equal(t, "filtered", s.get("?filter=AL").rows(), []string{"stalled", "calm"})
	s.get("?filter=other").says(200, "No queue matches").follow(`class="button primary"`).says(200, "other", "No pending items")
	s.get("queue?queue=wrong").says(409, "A key is of the wrong type")
	s.get("health").says(200, "Overdue items", "stalled", "What to do", "rdelay transfer", "Paused workers", "Keys of the wrong type").
		find(`<code class="command"[^>]*>(rdelay resume paused)</code>`)
}

func TestQueuesComeInPages(t *testing.T) {
	t.Parallel()
	var names []string
	for i := range 130 {
		names = append(names, fmt.Sprintf("tenant-%03d", i))
	}
	s := serve(t, te.New(t), web.Options{Queues: names})
	first := s.get("").says(200, "1 to 100 of 130")
	te.Equal(t, "both pages", append(first.rows(), first.follow(`rel="next"`).rows()...), names)
	te.Equal(t, "past the end", s.get("?page=9").rows(), names[100:])
	s.get("queue?queue=another").says(404, "serves only")
}

func TestAnEmptyListAllowsNoQueue(t *testing.T) {
	s := newSite(t, web.Options{Queues: []string{}})
	s.offer("q", "a")
	s.get("").says(200, "an empty list of queues")
	s.get("health").says(200, "Checked 0 queues")
	s.get("queue?queue=q").says(404, "serves only")
}

func TestNoQueuesYet(t *testing.T) {
	s := newSite(t, web.Options{})
	s.await("", "No queues yet").says(200, "rdelay offer")
}

func TestPagingForwardAndBack(t *testing.T) {
	s := newSite(t, web.Options{})
	var want []string
	for i := range 120 {
		want = append(want, fmt.Sprint("item-", i))
	}
	s.offer("q", want...)
	first := s.get("queue?queue=q")
	second := first.follow(`rel="next"`)
	third := second.follow(`rel="next"`)
	te.Equal(t, "all pages", slices.Concat(first.rows(), second.rows(), third.rows()), want)
	te.Equal(t, "links on from the last", third.findAll(`rel="(next)"`), nil)
	te.Equal(t, "one back", third.follow(`rel="prev"`).rows(), second.rows())
	te.Equal(t, "two back", third.follow(`rel="prev"`).follow(`rel="prev"`).rows(), first.rows())
}

func TestSearchTakesTheCommandsSelectors(t *testing.T) {
	s := newSite(t, web.Options{})
	due := time.Date(2100, 1, 5, 1, 0, 0, 0, time.UTC)
	id := s.offerAt("q", `{"n":1}`, time.Now().Add(time.Minute), delayed.WithKey("one"))
	s.offerAt("q", `{"n":20}`, due)
	s.offerAt("q", `{"n":300}`, due.Add(time.Hour))
	for query, want := range map[string][]string{
		"contains=20":                 {"{n: 20}"},
		"key=one":                     {"{n: 1}"},
		"id=" + id:                    {"{n: 1}"},
		"where=value.n+>+5":           {"{n: 20}", "{n: 300}"},
		"due-within=1h":               {"{n: 1}"},
		"due-before=2100-01-05+01:30": {"{n: 1}", "{n: 20}"},
		"due-after=2100-01-05+09:30&tz=Asia/Shanghai": {"{n: 300}"},
	} {
		te.Equal(t, query, s.get("queue?queue=q&"+query).says(200).rows(), want)
	}
	s.get("queue?queue=q&where=value.m+==+5").says(200, "No pending item matches", "has value.m; check the spelling")
}

func TestABarPicksTheItemsThatItCounts(t *testing.T) {
	s := newSite(t, web.Options{})
	s.header.Set("Cookie", "rdelay-zone=Asia/Kolkata")
	now := time.Now()
	for i, minutes := range []int{-5, -4, 10, 10, 10, 30, 55, 600} {
		s.offerAt("q", fmt.Sprint("item-", i), now.Add(time.Duration(minutes)*time.Minute))
	}
	page := s.get("queue?queue=q&span=1h&state=dead")
	te.Equal(t, "counts", page.findAll(`aria-label="(\d+) items?, `), []string{"2", "3", "1", "1", "1"})
	var picked [][]string
	for _, bar := range page.findAll(`<a href="([^"]*)" aria-label="\d+ item`) {
		picked = append(picked, s.get(bar).rows())
	}
	te.Equal(t, "picked", picked, [][]string{{"item-0", "item-1"}, {"item-2", "item-3", "item-4"}, {"item-5"}, {"item-6"}, {"item-7"}})
}

func TestAnItemsPage(t *testing.T) {
	s := newSite(t, web.Options{})
	s.header.Set("Cookie", "rdelay-zone=Asia/Shanghai")
	payload := `{"@class":"com.shop.Order","id":7}`
	id := s.offerAt("q", payload, time.Date(2100, 1, 5, 1, 0, 0, 0, time.UTC), delayed.WithKey("order-7"))
	page := s.get("queue?queue=q").follow(`class="row"`).
		says(200, id, `{ "id": 7 }`, "com.shop.Order", "jackson", "order-7", "2100-01-05 09:00:00.000 CST", "7b 22 40 63")
	te.Equal(t, "the shared link", page.follow(`id="share"`).find(`id="id">(.*?)<`), id)
	te.Equal(t, "by key", s.get("item?queue=q&key=order-7").find(`id="id">(.*?)<`), id)
	te.Equal(t, "the download", s.get("payload?queue=q&id="+id).body, payload)
	s.get("item?queue=q&key=order-8").says(404, "The item has gone")
}

func TestALineStartsWithTheIDs(t *testing.T) {
	s := newSite(t, web.Options{})
	s.offer("q", `{"basket":[1],"paid":true,"orderId":7,"amount":3}`)
	te.Equal(t, "the line", s.get("queue?queue=q").rows(), []string{"{orderId: 7, amount: 3, paid: true, basket: [1]}"})
}

func TestALargePayloadHasABoundedPreview(t *testing.T) {
	s := newSite(t, web.Options{})
	for name, payload := range map[string]string{
		"text": strings.Repeat("<", 16<<20), "numbers": "[" + strings.Repeat("1,", 400_000) + "1]", "bytes": strings.Repeat("\xff", 2<<20),
	} {
		te.OK(t, s.Redis.RPush(s.Ctx, name, payload).Err())
		te.OK(t, s.queue(name).Register(s.Ctx))
		list := s.get("queue?state=ready&queue=" + name).says(200)
		item := list.follow(`class="row"`).says(200, "the first 2 KiB")
		if len(list.body) > 30<<10 || len(item.body) > 400<<10 {
			t.Errorf("%s: the pages have %d and %d bytes", name, len(list.body), len(item.body))
		}
		if refresh := list.find(`data-refresh="(.*?)"`); !strings.Contains(refresh, "part=top") {
			t.Errorf("%s: each refresh reads the payload again: %s", name, refresh)
		}
	}
}

func TestOddNamesWorkInLinks(t *testing.T) {
	t.Parallel()
	shown := map[string]string{
		"a/b/../c": "a/b/../c", "{tag}:x y": "{tag}:x y", "caf\xe9\x00\r\n": `caf\xe9\x00\r\n`, "50%41+?#&": "50%41+?#&",
		"<img src=x>\"'": "<img src=x>\"'", "订单\u202e": `订单\u202e`, "..": "..",
	}
	env := te.New(t)
	for name := range shown {
		te.Must(te.Must(admin.Open(env.Client, name)).Offer(env.Ctx, []byte("in "+name), admin.In(time.Hour), delayed.WithKey(name)))
	}
	s := serve(t, env, web.Options{AllowChanges: true})
	s.await("", "7 queues")
	for name, text := range shown {
		queue := s.get("?filter=" + url.QueryEscape(text) + "&sort=name").follow(`class="row"`)
		te.Equal(t, "heading", queue.find(`<h1>(.*?)</h1>`), text)
		item := queue.follow(`class="row"`)
		te.Equal(t, "key", item.find(`id="key">(.*?)</code>`), text)
		s.post(queue.find(`class="all" method="post" action="(.*?)"`), "action", "cancel").confirm().says(200, "Cancelled 1 item")
		te.Equal(t, "left", s.payloads(name, admin.StatePending), nil)
		if strings.Contains(queue.body+item.body, "<img src=x") {
			t.Errorf("%q became markup", name)
		}
	}
}

func TestRepeats(t *testing.T) {
	s := newSite(t, web.Options{AllowChanges: true})
	for i := range 52 {
		te.OK(t, s.queue("q").Repeat(s.Ctx, fmt.Sprintf("digest/%02d", i), fmt.Append(nil, "send ", i), delayed.Every(time.Hour)))
	}
	last := s.get("queue?queue=q&state=repeats").says(200, "digest/00", "every 1h0m0s").follow(`rel="next"`)
	te.Equal(t, "the second page", last.rows(), []string{"send 50", "send 51"})
	last.follow(`class="row"`).says(200, "send 50", "Pending")
	stop := last.find(`action="(./stop-repeat.*?)"`)
	s.post(stop).says(200, "The repeat was stopped")
	s.post(stop).says(200, "had already been stopped")
	te.Equal(t, "pending", len(s.payloads("q", admin.StatePending)), 51)
}

func TestExports(t *testing.T) {
	s := newSite(t, web.Options{})
	s.offer("a/b", "red", "green")
	te.OK(t, s.Redis.RPush(s.Ctx, "a/b", "blue").Err())
	for query, want := range map[string][]string{"": {"red", "green", "blue"}, "&state=pending": {"red", "green"}, "&contains=gr": {"green"}} {
		file := s.get("export?queue=a/b" + query)
		if got := file.header.Get("Content-Disposition"); !strings.HasPrefix(got, `attachment; filename="a_b-2`) {
			t.Errorf("Content-Disposition is %s", got)
		}
		into := "copy" + query
		te.Must(s.queue(into).Import(s.Ctx, strings.NewReader(file.body), admin.ImportOptions{}))
		te.Equal(t, query, append(s.payloads(into, admin.StatePending), s.payloads(into, admin.StateReady)...), want)
	}
	s.AwaitLog("export sent")
}

func TestBadParametersGetAClearMessage(t *testing.T) {
	s := newSite(t, web.Options{})
	for address, phrase := range map[string]string{
		"?sort=size":                        `sort must be one of`,
		"?page=-1":                          `page must be a whole number, not "-1"`,
		"queue":                             "names no queue",
		"queue?queue=q&queue=r":             `"queue" more than once`,
		"queue?queue=q&contains=%zz":        "The address is damaged",
		"queue?queue=q&state=gone":          "state must be one of pending, ready",
		"queue?queue=q&span=2h":             "span must be one of 5m",
		"queue?queue=q&after=x":             "is not the cursor of a page",
		"queue?queue=q&contains=a&read=x":   "read must be a whole number",
		"queue?queue=q&due-after=tomorrow":  `"tomorrow" is not a time`,
		"queue?queue=q&due-within=soon":     `"soon" is not a delay`,
		"queue?queue=q&where=a+%2B":         "unexpected token",
		"queue?queue=q&where=true&tz=Mars":  `"Mars" is not a time zone`,
		"queue?queue=q&state=ready&key=k":   "no key for ready items",
		"queue?queue=q&id=7":                `"7" is not an ID`,
		"item?queue=q":                      "either an item's id or its key",
		"export?queue=q&due-before=someday": `"someday" is not a time`,
	} {
		s.get(address).says(http.StatusBadRequest, phrase)
	}
	s.get("other").says(404, "No such page")
}

func TestLookingMovesNothing(t *testing.T) {
	s := newSite(t, web.Options{AllowChanges: true})
	id := s.offerAt("q", "overdue", time.Now().Add(-time.Hour))
	te.OK(t, s.Redis.RPush(s.Ctx, compat.KeysOf("q").Ready, "ready").Err())
	keys := te.Keys(s.Ctx, s.Redis)
	for _, address := range []string{"", "health", "queue?queue=q", "item?queue=q&id=" + id, "export?queue=q", "new?queue=q", "queue?queue=q&state=repeats"} {
		s.get(address).says(200)
	}
	for _, state := range admin.States() {
		s.get("queue?queue=q&contains=e&state=" + string(state)).says(200)
	}
	s.post("select?queue=q&scope=all", "action", "release").says(200, "Release 1 pending item now?")
	te.Equal(t, "pending", s.payloads("q", admin.StatePending), []string{"overdue"})
	te.Equal(t, "ready", s.payloads("q", admin.StateReady), []string{"ready"})
	te.Equal(t, "keys", te.Keys(s.Ctx, s.Redis), keys)
}

func TestADoubtfulNameComesWithBothCommands(t *testing.T) {
	s := newSite(t, web.Options{CommandFlags: "--url redis://cache"})
	te.OK(t, s.Redis.RPush(s.Ctx, compat.KeysOf("shop").Order, "a").Err())
	s.get("queue?queue=shop").says(200, "rdelay --url redis://cache register shop or rdelay --url redis://cache register '{shop}'")
}
