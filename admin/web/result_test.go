package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// confirmTimes answers the second question of a shift.
func (r response) confirmTimes(fields ...string) response {
	r.site.t.Helper()
	return r.confirm(append(fields, "reviewed", r.find(`name="reviewed" value="(.*?)"`))...)
}

func (r response) lacks(phrases ...string) response {
	r.site.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(r.text(), phrase) {
			r.site.t.Fatalf("the page says %q: %.3000s", phrase, r.text())
		}
	}
	return r
}

// die makes a dead letter in q for each error.
func (s *site) die(causes ...string) {
	q := te.Must(handle.Attach(s.Client, "q")).Store
	for i, cause := range causes {
		te.OK(s.t, s.Redis.RPush(s.Ctx, "q", fmt.Sprint("job-", i)).Err())
		claim := te.Must(q.Claim(s.Ctx, fmt.Sprint("t", i), time.Hour, 1)).Claims[0]
		te.Must(q.Settle(s.Ctx, []store.Settlement{{Lease: claim.Lease, Verdict: store.Bury, Cause: cause}}))
	}
}

// transfer makes the due items of q ready.
func (s *site) transfer() {
	due := te.Must(s.queue("q").Select(s.Ctx, admin.Selector{DueWithin: time.Second}, admin.SelectOptions{}))
	te.Must(due.Release(s.Ctx, admin.ActionOptions{}))
}

func TestALostReplyIsAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	s := serve(t, te.NewProxied(t), changing)
	s.die("a", "b", "c")
	question := s.post("select?queue=q&state=dead&scope=all", "action", "purge")
	s.Proxy.DropReply(faultproxy.Runs("remove_held"))
	question.confirm().says(200, "The outcome is unknown", "3 items may or may not have been changed").lacks("Nothing was changed", "unchanged")
	te.Equal(t, "dead", s.payloads("q", admin.StateDead), nil)
	s.AwaitLog(`msg="rdelay: inspector: outcome of change unknown" action=purge`)
	s.AwaitLog("changed=0 gone=0 left=0 unknown=3")

	te.OK(t, s.queue("q").Repeat(s.Ctx, "r", nil, delayed.Every(time.Hour)))
	s.Proxy.DropReply(faultproxy.Runs("repeat_stop"))
	s.post("stop-repeat?queue=q&repeat=r").says(502, "may have been made")
	s.AwaitLog(`msg="rdelay: inspector: outcome of change unknown" action=stop-repeat`)
}

func TestAShiftIntoThePastAsksAgain(t *testing.T) {
	s := newSite(t, changing)
	ids := s.offer("q", "a", "b")
	s.offerAt("q", "c", time.Now().AddDate(1, 0, 0))
	small, large := []string{"mode", "earlier", "when", "30m"}, []string{"mode", "earlier", "when", "30d"}
	review := s.post("select?queue=q&scope=all", "action", "reschedule").confirm(small...).says(200, "New times").lacks("at once")
	review = review.confirmTimes(large...).says(200, "2 items would be due in the past", "29d 2", "Reschedule, and deliver 2 now")
	te.Found(s.queue("q").Lookup(s.Ctx, ids[0]))
	review.confirmTimes(large...).says(200, "Rescheduled 3 items")
}

func TestItemsThatFellDueBeforeACancelCanStillBeCancelled(t *testing.T) {
	s := newSite(t, changing)
	for _, payload := range []string{"taken", "ready"} {
		s.offerAt("q", payload, s.Now())
	}
	s.offer("q", "pending")
	question := s.post("select?queue=q&scope=all", "action", "cancel")
	s.transfer()
	te.OK(t, s.Redis.LPop(s.Ctx, "q").Err())
	te.OK(t, s.Redis.RPush(s.Ctx, "q", "another").Err())

	result := question.confirm().says(200, "Cancelled 1 item", "1 item fell due first, and waits in the ready list", "1 item had already gone").lacks("delivered")
	s.post(result.find(`action="(./follow-up.*?)"`)).says(200, "Cancel 1 ready item?").confirm().says(200, "Cancelled 1 item")
	te.Equal(t, "ready", s.payloads("q", admin.StateReady), []string{"another"})
}

func TestAnItemsPageFollowsIt(t *testing.T) {
	s := newSite(t, changing)
	refreshed := func(r response) response { return s.get(r.find(`data-refresh="(.*?)"`)) }
	keyed := s.get("item?queue=q&id=" + s.offerAt("q", "keyed", time.Now().Add(time.Hour), delayed.WithKey("k")))
	s.post("select?queue=q&key=k&scope=all", "action", "reschedule").confirm("mode", "at", "when", "2100-01-05").says(200, "Rescheduled 1 item")
	moved := refreshed(keyed).says(200, "keyed", "2100-01-05")
	s.offerAt("q", "another", time.Now().Add(time.Hour), delayed.WithKey("k"), delayed.WithReplace())
	refreshed(moved).says(404, "The item has gone")

	id := s.offerAt("q", "due", s.Now())
	item := s.get("item?queue=q&id=" + id)
	s.transfer()
	refreshed(item).says(200, "Item Ready", "1 in the ready list")
	s.get("item?queue=q&id="+id).says(404, "waits under Ready").lacks("delivered")
	stale := s.post(item.find(`action="(./select.*?)"`), "action", "cancel", "id", id, "ready:"+id, item.find(`name="ready:.*?" value="(.*?)"`))
	stale.says(200, "Nothing was changed", "1 item fell due first").lacks("already gone")
}

func TestStoppingARepeatCancelsItsRescheduledOccurrence(t *testing.T) {
	s := newSite(t, changing)
	s.offer("q", "another")
	te.OK(t, s.queue("q").Repeat(s.Ctx, "digest", []byte("send"), delayed.Every(time.Hour)))
	s.post("select?queue=q&contains=send&scope=all", "action", "reschedule").confirm("mode", "in", "when", "2d")
	s.post("stop-repeat?queue=q&repeat=digest").says(200, "was stopped")
	te.Equal(t, "pending", s.payloads("q", admin.StatePending), []string{"another"})
}

func TestASharedLinkKeepsItsInstantsInTheViewersZone(t *testing.T) {
	s := newSite(t, changing)
	s.offerAt("q", "before", time.Date(2100, 1, 4, 23, 0, 0, 0, time.UTC))
	s.offerAt("q", "after", time.Date(2100, 1, 5, 1, 0, 0, 0, time.UTC))
	s.header.Set("Cookie", "rdelay-zone=Europe/Paris")
	field := func(r response, name string) string { return r.find(`name="` + name + `" value="(.*?)"`) }

	page := s.get("queue?queue=q&tz=Asia/Tokyo&due-after=2100-01-05+09:00")
	te.Equal(t, "the form", []string{field(page, "tz"), field(page, "due-after")}, []string{"Europe/Paris", "2100-01-05 01:00:00"})
	te.Equal(t, "rows", page.rows(), []string{"after"})
	repeated := s.get("queue?queue=q&tz=UTC&due-after=2030-10-27+00:30")
	te.Equal(t, "a time that Paris has twice", field(repeated, "due-after"), "2030-10-27T02:30:00+02:00")

	page = s.get("queue?queue=q&tz=Asia/Tokyo&where="+url.QueryEscape(`due > date("2100-01-05 09:00:00")`)).says(200, "Its dates are in Asia/Tokyo")
	te.Equal(t, "the zone of what is typed", field(page, "tz"), "Europe/Paris")
	te.Equal(t, "rows", page.rows(), []string{"after"})
	s.post(page.find(`class="all" method="post" action="(.*?)"`), "action", "cancel").says(200, "Cancel 1 pending item?", "after")
}

func TestEachGroupOfErrorsHasItsActions(t *testing.T) {
	s := newSite(t, changing)
	s.die("order 1: status 503", "<b>order</b> 2: timeout", "order 3: status 503", "order 4: status 410", "order 55: status 503")
	page := s.get("queue?queue=q&state=dead")
	te.Equal(t, "groups", page.findAll(`(?s)<li id="error-.*?>(.*?)<small>`), []string{"3 order #: status 503", "1 <b>order</b> #: timeout", "1 order #: status 410"})
	te.Equal(t, "the largest", page.follow(`class="failure"`).rows(), []string{"job-0", "job-2", "job-4"})
	question := s.post(page.find(`(?s)<li id="error-.*?action="(.*?)"`), "action", "purge").says(200, "Purge 3 dead letters?", "order 55: status 503")
	question.confirm().says(200, "Purged 3 items")
	te.Equal(t, "dead", s.payloads("q", admin.StateDead), []string{"job-1", "job-3"})
}

func TestACopyIsOfferedBeforeItemsAreDeleted(t *testing.T) {
	s := newSite(t, changing)
	ids := s.offer("q", "red-1", "green", "red-2")
	for name, question := range map[string]response{
		"all":    s.post("select?queue=q&contains=red&scope=all", "action", "cancel"),
		"ticked": s.post("select?queue=q&scope=ticked", "action", "cancel", "id", ids[0], "id", ids[2]),
	} {
		links := question.findAll(`href="(./export.*?)"`)
		te.Equal(t, "the CSV", s.get(links[0]).findAll(`,text,(.*?),`), []string{"red-1", "red-2"})
		te.Must(s.queue(name).Import(s.Ctx, strings.NewReader(s.get(links[1]).body), admin.ImportOptions{}))
		te.Equal(t, "restored", s.payloads(name, admin.StatePending), []string{"red-1", "red-2"})
	}
	s.post("select?queue=q&scope=all", "action", "release").says(200).lacks("Keep a copy")
}

func TestAnItemLeadsBackToItsSearch(t *testing.T) {
	s := newSite(t, changing)
	ids := s.offer("q", "red", "green", "reddish")
	s.header.Set("Referer", s.server.URL+"/ops/queues/queue?queue=q&contains=red")
	item := s.get("item?queue=q&id="+ids[0]).says(200, "Back to the search")
	s.header.Set("Referer", s.server.URL+"/ops/queues/queue?queue=other&contains=red")
	s.get("item?queue=q&id=" + ids[0]).says(200).lacks("Back to the search")

	result := s.post(item.find(`action="(./select.*?)"`), "action", "cancel", "id", ids[0]).confirm()
	te.Equal(t, "the search", result.follow(`id="return"`).rows(), []string{"reddish"})
}
