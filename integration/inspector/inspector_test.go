//go:build integration

package inspector

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAJavaTeamWorksOnItsOrders(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	classes := javapeer.Compile(t, javapeer.Redisson3_52, "peer")
	shop := classes.Start(t, "com.shop.Shop", javapeer.WithArgs(server.Addr()))
	java := func(request string) string { return te.Must(shop.Ask(request)) }
	for _, order := range []string{"1 ann 30", "2 bob 90", "3 cy 90", "4 bob 300", "5 dee 300"} {
		java("offer " + order)
	}
	b := openTab(t)

	b.visit(startUI(t, server.Addr()).url)
	b.follow("a.row")
	b.sees("Read-only", `Order "ann"`) // without the classes, Kryo's strings still show

	ui := startUI(t, server.Addr(), "--classpath", classes.Classes(), "--allow-changes")
	b.visit(ui.url)
	b.follow("a.row")
	b.sees("The name is in doubt") // only Java has used the queue, and nothing is ready
	b.follow("#troubles button")
	b.sees(`Order {id: 1, customer: "ann", tags: ["gift"]}`)
	b.follow("a.row")
	b.sees("com.shop.Order", "kryo", `"customer": "ann"`)
	shared := value[string](b, `document.getElementById("share").href`)
	b.follow("[value=release]")
	b.follow("#confirm")
	b.sees("Released 1 item")
	te.Equal(t, "Java takes", java("take"), "1 ann [gift]")
	b.visit(shared)
	b.sees("The item has gone")

	b.follow(".empty .button")
	b.click("#search summary")
	b.enter("where", `value.customer == "bob"`)
	b.leave(func() { b.press(kb.Enter) })
	b.follow(".all [value=cancel]")
	b.sees("Cancel 2 pending items?")
	b.follow("#confirm")
	b.sees("Cancelled 2 items")
	te.Equal(t, "Java counts", java("size"), "2")

	b.follow("#return")
	b.follow(".chip")
	b.follow(".bar a")
	te.Equal(t, "the first bar's items", b.texts("a.row"), []string{`Order {id: 3, customer: "cy", tags: ["gift"]}`})
	b.click("#tick-all")
	b.follow("#ticked [value=reschedule]")
	b.enter("when", "1s")
	b.follow("#confirm")
	b.sees("Rescheduled 1 item")
	te.Equal(t, "Java transfers and takes", java("take"), "3 cy [gift]")

	b.follow("#return")
	b.follow(".heading .primary")
	b.enter("payload", `{"id":6,"customer":"eve","tags":[]}`) // the codec and the class are filled in
	b.enter("when", "0s")
	b.follow("#offer")
	b.sees("The item was offered")
	te.Equal(t, "Java takes the offered object", java("take"), "6 eve []")
	te.Equal(t, "changes logged", strings.Count(ui.logged(), "change made"), 5)
}

func TestLiveRefreshKeepsTheViewersPlace(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	rdb := server.Client()
	for i := range 60 {
		fill(t, rdb, fmt.Sprintf("tenant-%02d", i), 3, numbered)
	}
	fill(t, rdb, "other", 1, numbered)
	b := openTab(t)
	b.visit(startUI(t, server.Addr(), "--allow-changes").url)
	b.sees("61 queues")

	b.shortcut("/")
	b.press("tenant")
	b.sees("60 of 61 queues")
	te.Equal(t, "the address", value[string](b, "location.search"), "?filter=tenant")
	const place = `document.activeElement.textContent + " at " + scrollY`
	b.await(`!document.querySelectorAll("a.row")[40].focus() && scrollY > 0`)
	before := value[string](b, place)
	te.OK(t, rdb.RPush(t.Context(), "tenant-40", "a", "b").Err())
	b.await(`document.activeElement.closest("tr").querySelector(".ready").textContent === "2"`)
	te.Equal(t, "after a refresh", value[string](b, place), before)

	// By keyboard alone: open the queue, tick its second item, and cancel that.
	b.leave(func() { b.press(kb.Enter) })
	b.press("jjx")
	b.sees("1 ticked")
	te.OK(t, rdb.ZRemRangeByRank(t.Context(), compat.KeysOf("tenant-40").Timeout, 0, 0).Err())
	b.sees("Pending 2")
	te.Equal(t, "rows stay while one is ticked", b.texts("a.row"), []string{"item-0.", "item-1.", "item-2."})
	b.await(`!document.querySelector("#ticked [value=cancel]").focus()`)
	b.leave(func() { b.press(kb.Enter) })
	b.sees("Cancel 1 pending item?", "item-1.")
}

func TestAnOutageIsShownAndPasses(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	fill(t, server.Client(), "q", 2, numbered)
	ui := startUI(t, server.Addr())
	open, late := openTab(t), openTab(t)
	late.visit(ui.url)
	late.sees("1 queue")
	open.visit(ui.url + "queue?queue=q")
	open.sees("item-1.")

	server.Kill()
	open.sees("Redis cannot be reached", "item-1.")
	late.visit(ui.url + "queue?queue=q")
	late.sees("Redis cannot be reached", "Last counted", "Pending 2")

	server.Restart()
	fill(t, server.Client(), "q", 3, numbered)
	open.sees("item-2.")
	open.await(`document.getElementById("outage").hidden`)
	late.sees("item-2.")
}

func TestLongWorkShowsProgressAndStops(t *testing.T) {
	t.Parallel()
	const items = 40_000
	server := redisserver.Start(t)
	rdb := server.Client()
	fill(t, rdb, "q", items, numbered)
	pending := func() int64 { return te.Must(rdb.ZCard(t.Context(), compat.KeysOf("q").Timeout).Result()) }
	proxy := faultproxy.Start(t, server.Addr())
	ui := startUI(t, proxy.Addr(), "--allow-changes")
	b := openTab(t)
	b.visit(ui.url + "queue?queue=q")

	proxy.SetLatency(300 * time.Millisecond)
	b.visit(ui.url + "queue?queue=q&contains=9999.")
	b.await(`document.querySelector("progress").value > 1000`)
	b.sees("of 40,000 items")
	b.click("#stop-search")
	b.sees("Keep searching")
	proxy.SetLatency(0)
	b.click("#continue")
	b.sees("4 items on this page, out of 40,000 searched")
	te.Equal(t, "found", b.texts("a.row"), []string{"item-9999.", "item-19999.", "item-29999.", "item-39999."})

	b.follow(".chip")
	b.follow(".all [value=cancel]")
	b.sees("Cancel 40,000 pending items?")
	proxy.SetLatency(300 * time.Millisecond)
	b.follow("#confirm")
	b.await(`document.querySelector("progress").value > 0`)
	b.follow("#stop")
	b.sees("Stopped.")
	outcome := strings.ReplaceAll(strings.Join(b.texts("h1, .note"), " "), ",", "")
	te.Equal(t, "the outcome", outcome, fmt.Sprintf("Cancelled %d items Stopped. %d items were left unchanged.", items-pending(), pending()))

	proxy.SetLatency(time.Second)
	b.visit(ui.url + "health")
	b.sees("Checking the servers")
	b.follow("#check")
	b.sees("The check was stopped")
	proxy.SetLatency(0)
	b.follow("#check")
	b.sees("Checked 1 queue", "no process is subscribed")
}

func TestInsideAnotherServer(t *testing.T) {
	t.Parallel()
	const name, markup = "a/{b c}%41\xff<i>", `<img src=x onerror="document.title='ran'">`
	rdb := redisserver.Start(t).Client()
	fill(t, rdb, name, 1, func(int) []byte { return []byte(markup) })
	due := time.UnixMilli(int64(te.Must(rdb.ZRangeWithScores(t.Context(), compat.KeysOf(name).Timeout, 0, 0).Result())[0].Score))
	client := rdelay.NewClient(rdb)
	defer client.Close()
	inspector := web.New(client, web.Options{AllowChanges: true})
	defer inspector.Close()
	mux := http.NewServeMux()
	mux.Handle("/ops/queues/", http.StripPrefix("/ops/queues", inspector))
	mux.HandleFunc("/form", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><button>Go</button></form>`, r.FormValue("to"))
	})
	site, otherSite := httptest.NewServer(mux), httptest.NewServer(mux)
	defer site.Close()
	defer otherSite.Close()

	b := openTab(t)
	te.Must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}))
	b.visit(site.URL + "/ops/queues")
	b.sees("Times are in Asia/Tokyo", due.In(te.Must(time.LoadLocation("Asia/Tokyo"))).Format("15:04"))
	b.follow("a.row")
	b.enter("contains", "img") // the name goes through a form's field
	b.leave(func() { b.press(kb.Enter) })
	te.Equal(t, "the name", b.texts("h1"), []string{`a/{b c}%41\xff<i>`})
	te.Equal(t, "the payload", b.texts("a.row"), []string{markup})
	b.follow("#pause")
	b.sees("Paused. Workers finish")
	resume := value[string](b, `document.getElementById("pause").form.action`)
	b.follow("a.row")
	te.Equal(t, "elements made of it", b.texts("main img"), []string{})

	b.visit(otherSite.URL + "/form?to=" + url.QueryEscape(resume))
	b.follow("button")
	b.sees("This request came from another site")
	b.follow(".empty .button")
	b.sees("Paused")
}

func TestTheDemoFitsAPhoneInBothThemes(t *testing.T) {
	t.Parallel()
	demo := start(t, "demo", "--ui")
	b := openTab(t)
	b.do(chromedp.EmulateViewport(360, 740))
	fits := func(phrase string) {
		t.Helper()
		b.sees(phrase)
		if width := value[int](b, "document.documentElement.scrollWidth"); width > 360 {
			t.Errorf("the page with %q is %d wide", phrase, width)
		}
	}
	for address, phrase := range map[string]string{
		"": "Overdue", "health": "Paused workers", "queue?queue=webhooks&state=dead": "410 Gone",
		"queue?queue=reports&state=repeats": "Asia/Shanghai", "new?queue=reminders:sms": "Offer an item",
	} {
		b.visit(demo.url + address)
		fits(phrase)
	}
	b.visit(demo.url + "queue?queue=orders:unpaid&due-after=" + fmt.Sprint(time.Now().Add(10*time.Minute).Unix()))
	fits("OrderTimeout")
	b.follow("a.row")
	fits("com.shop.order.OrderTimeout")
	b.follow("[value=reschedule]")
	fits("Reschedule 1 pending item?")

	b.visit(demo.url + "new?queue=orders:unpaid")
	b.enter("payload", `{"orderId":7}`)
	b.enter("when", "1h")
	b.leave(func() {
		te.Equal(t, "a second click is ignored", value[bool](b, `document.getElementById("offer").click(), document.getElementById("offer").disabled`), true)
	})
	fits(`"orderId": 7`)

	const background = "getComputedStyle(document.body).backgroundColor"
	first := value[string](b, background)
	b.click("#theme")
	b.follow(".brand")
	if value[string](b, background) == first {
		t.Error("the next page is not in the other theme")
	}
}
