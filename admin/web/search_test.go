package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestPreviousLeadsBackThroughASearchOnAnyReplica(t *testing.T) {
	s := newSite(t, web.Options{})
	const pages = 11
	s.ready("q", 50*pages, func(i int) string { return fmt.Sprint("item-", i) })
	page := s.get("queue?queue=q&state=ready&contains=item")
	for range pages - 1 {
		page = page.follow(`rel="next"`)
	}
	page.site = serve(t, s.Env, web.Options{})
	for n := pages - 2; n >= 0; n-- {
		page = page.follow(`rel="prev"`)
		te.Equal(t, "the first row", page.rows()[0], fmt.Sprint("item-", 50*n))
	}
	te.Equal(t, "links back from the first", page.findAll(`rel="(prev)"`), nil)
}

// search follows a search to its last step, and returns that with the rows of all.
func (s *site) search(address string) (last response, rows []string, steps int) {
	for last = s.get(address); ; last = last.follow(`id="continue"`) {
		if rows, steps = append(rows, last.rows()...), steps+1; !strings.Contains(last.body, `id="continue"`) {
			return last, rows, steps
		}
	}
}

func (r response) scope() string { return r.find(`id="scope"[^>]*>(.*?)<`) }

// slowDecoder takes longer than a step of a search for a payload that says "slow".
type slowDecoder struct{ compat.Decoder }

func (d slowDecoder) Decode(payload []byte) (compat.Decoded, error) {
	if strings.Contains(string(payload), "slow") {
		time.Sleep(310 * time.Millisecond)
	}
	return d.Decoder.Decode(payload)
}

func TestALongSearchSpeaksOfAllItsSteps(t *testing.T) {
	s := newSite(t, web.Options{Decoder: slowDecoder{jar.NewDecoder(nil)}})
	s.ready("q", 200, func(i int) string {
		switch {
		case i == 0:
			return `{"coupon":"text"}`
		case i <= 120:
			return `{"coupon":5}`
		case i == 130:
			return `{"slow":true}`
		}
		return `{}`
	})
	const search = "queue?queue=q&state=ready&where="
	last, rows, steps := s.search(search + url.QueryEscape("(value.coupon ?? 0) > 1"))
	te.Equal(t, "rows, and whether it took steps", []any{len(rows), steps > 1}, []any{50, true})
	te.Equal(t, "the count", last.says(200, "Left out 1 item that", "out of 200 searched").scope(), "120 ready items match")
	third, rows, _ := s.search(last.follow(`rel="next"`).find(`rel="next" href="(.*?)"`))
	te.Equal(t, "the last page", []any{len(rows), third.scope()}, []any{20, "All that match: 120 when the search began"})
	for _, page := range []response{last, third} {
		te.Equal(t, "fields called misspelt", page.findAll(`has (value\.\w+);`), nil)
	}
	last, _, _ = s.search(search + url.QueryEscape("value.coupon == 1 || value.cupon == 1"))
	te.Equal(t, "fields called misspelt", last.findAll(`has (value\..*?);`), []string{"value.cupon"})
}

func TestTheMatchesAreCounted(t *testing.T) {
	s := newSite(t, web.Options{})
	due := time.Date(2100, 1, 5, 0, 0, 0, 0, time.UTC)
	for i := range 70 {
		s.offerAt("q", fmt.Sprint("item-", i), due.Add(time.Duration(i)*time.Minute), delayed.WithKey(fmt.Sprint("k", i)))
	}
	s.ready("q", 60, func(int) string { return "item" })
	for query, want := range map[string]string{
		"":                            "All 70 pending items",
		"state=all":                   "All 130 items",
		"key=k7":                      "1 pending item matches",
		"contains=item":               "70 pending items match",
		"contains=item&state=all":     "130 items match",
		"due-before=2100-01-05+01:00": "60 pending items match",
	} {
		last, _, _ := s.search("queue?queue=q&" + query)
		te.Equal(t, query, last.scope(), want)
	}
	te.Equal(t, "a period's second page", s.get("queue?queue=q&due-before=2100-01-05+01:00").follow(`rel="next"`).scope(), "60 pending items match")
	full, _, _ := s.search("queue?queue=q&contains=item&due-before=2100-01-05+00:50")
	te.Equal(t, "links on from the only page", full.findAll(`rel="(next)"`), nil)
}

func TestAnItemThatHasFallenDueIsFound(t *testing.T) {
	s := newSite(t, web.Options{})
	s.offer("q", "order 1", "order 2")
	s.ready("q", 2, func(i int) string { return fmt.Sprint("order ", i+2) })
	find := func(query string) response {
		last, _, _ := s.search("queue?queue=q&" + query)
		return last
	}
	te.Equal(t, "only ready", find("contains=3").says(200, "Found in another state").follow(`class="button primary"`).rows(), []string{"order 3"})
	te.Equal(t, "both", find("contains=2").says(200, "Also matching: 1 ready item").rows(), []string{"order 2"})
	te.Equal(t, "from a later state", find("contains=1&state=dead").follow(`id="wider"`).says(200, "By state: 1 pending item").rows(), []string{"order 1"})
	te.Equal(t, "by its lost key", find("key=order+3").says(200, "loses its key").follow(`id="key-as-text"`).rows(), []string{"order 3"})
	te.Equal(t, "all states", find("state=all").findAll(`<td class="state">(.*?)</td>`), []string{"Pending", "Pending", "Ready", "Ready"})
}

func TestPastedTextLosesItsPadding(t *testing.T) {
	s := newSite(t, web.Options{})
	due := time.Now().Add(time.Hour)
	s.offerAt("q", `{"id":88123}`, due, delayed.WithKey("a"))
	s.offerAt("q", `x y`, due.Add(time.Second), delayed.WithKey("a "))
	for _, c := range [][3]string{
		{"contains", "88123 ", "{id: 88123}"}, {"contains", "\u00a088123\u200b\r\n", "{id: 88123}"}, {"contains", " ", "x y"},
		{"key", "\ta", "{id: 88123}"}, {"key", "a ", "x y"},
	} {
		_, rows, _ := s.search("queue?queue=q&" + c[0] + "=" + url.QueryEscape(c[1]))
		te.Equal(t, c[1], rows, []string{c[2]})
	}
}

func TestARowStartsWithWhatMatched(t *testing.T) {
	s := newSite(t, web.Options{AllowChanges: true})
	filler := strings.Repeat("x", 300)
	s.offer("q", `{"id":1,"a":"`+filler+`","items":[{"sku":"A"},{"sku":"B-7"}],"total":19.90}`, filler+"needle!", "\x01\x00a.\xc2first on\xe5\x02second on\xe5")
	for query, want := range map[string]string{
		"contains=B-7":                        `items[1].sku: "B-7"`,
		"contains=19.9":                       `total: 19.90`,
		"contains=needle":                     `needle`,
		"contains=second+one":                 `"second one"`,
		"where=value?.total+>+5":              `total: 19.90`,
		`where=any(value.items,+.sku+==+"A")`: `items[].sku: ["A","B-7"]`,
	} {
		list := s.get("queue?queue=q&" + query)
		te.Equal(t, query, list.findAll(`<mark>(.*?)</mark>`), []string{want})
		te.Equal(t, "the sample", s.post("select?queue=q&scope=all&"+query, "action", "cancel").findAll(`<mark>(.*?)</mark>`), []string{want})
	}
}

func TestTheLimitsOnDecodingCountExpandedBytes(t *testing.T) {
	s := newSite(t, web.Options{})
	encode := func(codec, text string) string { return string(te.Must(jar.NewEncoder(nil).Encode(codec, "", text))) }
	numbers := string(te.Must(compress.Zstd(compat.String()).Encode("[" + strings.Repeat("1,", 1<<20) + "1]")))
	long := "start " + strings.Repeat("x", 1<<20)
	s.ready("q", 3, func(i int) string { return []string{numbers, encode("kryo", long), encode("lz4+kryo", long)}[i] })
	list := s.get("queue?queue=q&state=ready")
	for i, want := range [][2]string{{"(too large to decode here)", "[1,1,1,"}, {"start xxx", "start xxx"}, {"(too large to decode here)", "start xxx"}} {
		page := s.get(list.findAll(`class="row" href="(.*?)"`)[i]).says(200, "This is only the start")
		te.Equal(t, "the row, and the item's page", [2]string{list.rows()[i][:len(want[0])], page.find(`id="value"[^>]*>(.{20})`)[:len(want[1])]}, want)
	}
}

func TestTheChartZoomsIntoABar(t *testing.T) {
	s := newSite(t, web.Options{})
	s.header.Set("Cookie", "rdelay-zone=Asia/Kolkata")
	zone := te.Must(time.LoadLocation("Asia/Kolkata"))
	year, month, today := time.Now().In(zone).Date()
	at := func(hour, second int) time.Time { return time.Date(year, month, today+9, hour, 0, second, 0, zone) }
	for i, due := range []time.Time{at(9, 0), at(9, 1), at(9, 200), at(20, 0), time.Now().Add(-time.Hour), time.Now().Add(-time.Minute), at(2000, 0)} {
		s.offerAt("q", fmt.Sprint("item-", i), due)
	}
	bars := func(r response) []string { return r.findAll(`aria-label="(\d+ items?, .*?)"`) }
	zoom := func(r response, bar int) response {
		return s.get(r.findAll(`<a href="([^"]*)" aria-label="\d+ item`)[bar])
	}
	month30 := s.get("queue?queue=q&span=30d")
	page, weekday := zoom(month30, 1), at(0, 0).Format("Mon ")
	hours := []string{"3 items, " + weekday + "09:00 to " + weekday + "10:00", "1 item, " + weekday + "20:00 to " + weekday + "21:00"}
	te.Equal(t, "a day", bars(page), hours)
	for _, want := range [][]string{
		{"2 items, 09:00 to 09:02", "1 item, 09:02 to 09:04"},
		{"2 items, 09:00:00 to 09:00:05"},
		{"1 item, 09:00:00 to 09:00:01", "1 item, 09:00:01 to 09:00:02"},
		{"1 item, 09:00:00 to 09:00:01", "1 item, 09:00:01 to 09:00:02"},
	} {
		page = zoom(page, 0)
		te.Equal(t, "further in", bars(page), want)
	}
	te.Equal(t, "one second's rows", page.rows(), []string{"item-0"})
	page = page.follow(`id="zoom-out"`).follow(`id="zoom-out"`).follow(`id="zoom-out"`)
	te.Equal(t, "out to the day", bars(page), hours)
	te.Equal(t, "and to the month", bars(page.follow(`id="zoom-out"`)), bars(month30))
	te.Equal(t, "bars of the overdue, and of the later", []int{len(bars(zoom(month30, 0))), len(bars(zoom(month30, 2)))}, []int{2, 1})
	for _, query := range []string{"due-after=1970-01-02&due-before=9000-01-01", "due-before=1980-01-01", "due-after=9000-01-01", "due-before=9000-01-01"} {
		s.get("queue?queue=q&"+query).says(200, "When items fall due")
	}
}
