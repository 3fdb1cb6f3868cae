//go:build integration

package inspector

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// desk is a tab on an inspector that allows changes, and the queue q behind it.
type desk struct {
	tab

	env   *te.Env
	queue *admin.Queue
	url   string
}

func openDesk(t *testing.T) desk {
	t.Parallel()
	b := openTab(t) // first, since the environment's patience starts with it
	env := te.NewProxied(t)
	inspector := web.New(env.Client, web.Options{AllowChanges: true, Logger: slog.New(slog.NewTextHandler(env, nil))})
	server := httptest.NewServer(inspector)
	t.Cleanup(func() {
		server.Close()
		inspector.Close()
	})
	return desk{b, env, te.Must(admin.Open(env.Client, "q")), server.URL + "/"}
}

func (d desk) offer(when admin.When, payloads ...string) {
	for _, payload := range payloads {
		te.Must(d.queue.Offer(d.t.Context(), []byte(payload), when))
	}
}

// die makes a dead letter for each error. The ready list must be empty.
func (d desk) die(causes ...string) {
	ctx, q := d.t.Context(), te.Must(handle.Attach(d.env.Client, "q")).Store
	for i, cause := range causes {
		te.OK(d.t, d.env.Redis.RPush(ctx, "q", fmt.Sprint("job-", i)).Err())
		claim := te.Must(q.Claim(ctx, fmt.Sprint("t", i), time.Hour, 1)).Claims[0]
		te.Must(q.Settle(ctx, []store.Settlement{{Lease: claim.Lease, Verdict: store.Bury, Cause: cause}}))
	}
}

func (d desk) selected(selector admin.Selector) *admin.Selection {
	return te.Must(d.queue.Select(d.t.Context(), selector, admin.SelectOptions{}))
}

func (d desk) transfer(contains string) {
	te.Must(d.selected(admin.Selector{Contains: contains}).Release(d.t.Context(), admin.ActionOptions{}))
}

func (d desk) stats() admin.Stats { return te.Must(d.queue.Stats(d.t.Context())) }

// refresh does not wait for the page's timer.
func (b tab) refresh() { b.await(`document.dispatchEvent(new Event("visibilitychange"))`) }

func TestAGroupOfErrorsIsPurgedAndTheReplyIsLost(t *testing.T) {
	d := openDesk(t)
	d.die("order 1: status 503", "order 2: timeout", "order 3: status 503")
	d.visit(d.url + "queue?queue=q&state=dead")
	d.sees("2 order #: status 503", "1 order #: timeout")
	d.follow(".errors [value=purge]")
	d.sees("Purge 2 dead letters?", "Keep a copy first")
	copied := value[string](d.tab, `{ const r = new XMLHttpRequest(); r.open("GET", document.querySelector("#copy a").href, false); r.send(); r.responseText }`)
	te.Equal(t, "rows of the copy", strings.Count(copied, "status 503"), 2)

	d.env.Proxy.DropReply(faultproxy.Runs("remove_held"))
	d.follow("#confirm")
	d.sees("The outcome is unknown", "2 items may or may not have been changed")
	d.follow("#return")
	te.Equal(t, "groups", d.texts(".errors .failure"), []string{"order #: timeout"})
}

func TestAShiftShowsItsTimesAndStoppingARepeatCancelsTheShiftedItem(t *testing.T) {
	d := openDesk(t)
	te.OK(t, d.queue.Repeat(t.Context(), "digest", []byte("send"), delayed.Every(time.Hour)))
	d.visit(d.url + "queue?queue=q")
	d.follow(".all [value=reschedule]")
	d.await(`document.querySelector("[name=mode]").value = "earlier"`)
	d.enter("when", "30d")
	d.follow("#confirm")
	d.sees("New times 29d 23h ago", "1 item would be due in the past")
	d.await(`document.querySelector("[name=mode]").value = "later"`)
	d.follow("#confirm")
	d.sees("New times in 30d", "Nothing has been changed yet")
	d.follow("#confirm")
	d.sees("Rescheduled 1 item", "New times in 30d")

	d.visit(d.url + "queue?queue=q&state=repeats")
	d.click(".stop summary")
	d.follow(".stop button")
	d.sees("The repeat was stopped")
	te.Equal(t, "pending", d.stats().Pending, 0)
}

func TestAnItemIsFollowedWhenItFallsDue(t *testing.T) {
	d := openDesk(t)
	d.offer(admin.In(0), "red-1", "red-2", "green")
	d.visit(d.url + "queue?queue=q&contains=red")
	d.click("#rows [type=checkbox]")
	d.leave(func() { d.press(kb.Enter) }) // which opens the item, and starts no action
	d.sees("Item Pending", "red-1")
	d.transfer("red-1")
	d.refresh()
	d.sees("Item Ready", "red-1")
	d.leave(func() { d.await(`!location.reload()`) })
	d.sees("Item Ready")

	d.follow("#return")
	te.Equal(t, "the search", d.texts("a.row"), []string{"red-2"})
	d.click("#rows [type=checkbox]")
	d.transfer("red-2")
	d.follow("#ticked [value=cancel]")
	d.sees("1 item fell due first, and waits in the ready list")
	d.follow("#follow-up")
	d.follow("#confirm")
	d.sees("Cancelled 1 item")
	te.Equal(t, "ready", d.env.Redis.LRange(t.Context(), "q", 0, -1).Val(), []string{"red-1"})
}

func TestGoingBackLeavesAnotherTabsActionRunning(t *testing.T) {
	d := openDesk(t)
	fill(t, d.env.Redis, "q", 1500, numbered)
	d.visit(d.url + "queue?queue=q")
	d.follow(".all [value=cancel]")
	d.sees("Cancel 1,500 pending items?")

	d.env.Proxy.SetLatency(time.Second)                                                                              // so that it is still running
	confirmed := te.Must(http.Post(value[string](d.tab, `document.getElementById("confirm").form.action`), "", nil)) //nolint:bodyclose // it does not see through te.Must
	confirmed.Body.Close()
	d.follow("#back")
	d.env.Proxy.SetLatency(0)
	d.sees("Cancelled 1,500 items")
}

func TestTimesAreTypedInTheViewersZoneAfterASharedLink(t *testing.T) {
	d := openDesk(t)
	d.offer(admin.At(time.Date(2100, 1, 5, 1, 0, 0, 0, time.UTC)), "two-in-paris")
	d.offer(admin.At(time.Date(2100, 1, 5, 5, 0, 0, 0, time.UTC)), "six-in-paris")
	te.Must(chromedp.Call(d.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Europe/Paris"}))
	d.visit(d.url + "queue?queue=q&tz=Asia/Tokyo&due-after=2100-01-05+09:00")
	d.sees("Times are in Europe/Paris", "2100-01-05 01:00:00", "two-in-paris", "six-in-paris")
	d.await(`document.querySelector("#search details").open = true`)
	d.enter("due-before", "2100-01-05 03:00")
	d.leave(func() { d.press(kb.Enter) })
	te.Equal(t, "rows", d.texts("a.row"), []string{"two-in-paris"})
}

func TestRowsHoldStillUnderThePointer(t *testing.T) {
	d := openDesk(t)
	d.offer(admin.In(time.Hour), "a", "b")
	fill(t, d.env.Redis, "another", 1, numbered)
	// stays checks that a change, which the page then shows, leaves the last row where it was.
	stays := func(change func(), shown string) {
		t.Helper()
		const last = `[...document.querySelectorAll("a.row")].at(-1)`
		at := value[[2]float64](d.tab, `{ `+last+`.scrollIntoView({block: "nearest"}); const box = `+last+`.getBoundingClientRect(); [box.x + 4, box.y + box.height / 2] }`)
		te.Must(chromedp.Call(d.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: at[0], Y: at[1]}))
		pointed := fmt.Sprintf(`{ const row = document.elementFromPoint(%v, %v).closest("tr"); row?.id + " at " + Math.round(row?.getBoundingClientRect().top) }`, at[0], at[1])
		before := value[string](d.tab, pointed)
		change()
		d.refresh()
		d.sees(shown)
		te.Equal(t, "under the pointer", value[string](d.tab, pointed), before)
	}
	post := func(page string) func() { // as another viewer, whose change is shown at once
		return func() { te.Must(http.Post(d.url+page+"?queue=q", "", nil)).Body.Close() } //nolint:bodyclose // it does not see through te.Must
	}
	d.visit(d.url)
	d.sees("2 queues")
	stays(post("pause"), "Paused")
	d.visit(d.url + "queue?queue=q")
	stays(post("resume"), "Pause workers")
	stays(post("pause"), "Resume workers")

	d.do(chromedp.EmulateViewport(360, 740))
	const place = `document.getElementById("rows").getBoundingClientRect().top - document.getElementById("items").getBoundingClientRect().top`
	before := value[float64](d.tab, place)
	d.click("#rows [type=checkbox]")
	d.sees("1 ticked")
	te.Equal(t, "after a tick on a phone", value[float64](d.tab, place), before)
}

func TestAPrefixThatAProxyStripsNeedsNoSlash(t *testing.T) {
	d := openDesk(t)
	d.offer(admin.In(time.Hour), "a")
	mux, stripping := http.NewServeMux(), http.StripPrefix("/ops", httputil.NewSingleHostReverseProxy(te.Must(url.Parse(d.url))))
	mux.Handle("/ops", stripping)
	mux.Handle("/ops/", stripping)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	proxy := httptest.NewServer(mux)
	defer proxy.Close()
	d.await(`location = ` + quoted(proxy.URL+"/ops?filter=q"))
	d.await(`location.pathname + location.search === "/ops/?filter=q" && getComputedStyle(document.body).display === "grid"`)
	d.follow("a.row")
	d.sees("All 1 pending item")
}
