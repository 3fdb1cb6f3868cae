//go:build integration

package inspector

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// saves returns the file that the browser downloads after a click.
func (b tab) saves(selector string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	te.Must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}))
	b.click(selector)
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(30 * time.Millisecond) {
		if files, _ := filepath.Glob(filepath.Join(dir, "*.csv")); files != nil { // it has another name until it is whole
			if data := te.Must(os.ReadFile(files[0])); len(data) > 0 {
				return string(data)
			}
		}
	}
	b.t.Fatal("no file came")
	return ""
}

func TestALongSearchIsCountedAndDownloaded(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	fill(t, server.Client(), "q", 1200, func(i int) []byte {
		switch {
		case i == 0:
			return []byte(`{"coupon":"text"}`)
		case i <= 70:
			return fmt.Appendf(nil, `{"id":%d,"coupon":5}`, i)
		}
		return []byte(`{}`)
	})
	proxy := faultproxy.Start(t, server.Addr())
	ui := startUI(t, proxy.Addr())
	b := openTab(t)
	b.visit(ui.url + "queue?queue=q")
	b.click("#search summary")
	b.enter("where", "(value.coupon ?? 0) > 1")
	proxy.SetLatency(120 * time.Millisecond) // so that it takes several steps
	b.leave(func() { b.press(kb.Enter) })
	b.sees("70 pending items match", "50 items on this page, out of 1,200 searched")
	proxy.SetLatency(0)
	notes := b.texts("#end .note")
	te.Equal(t, "the only warning has its cause", len(notes) == 1 && strings.Contains(notes[0], "Left out 1 item that could not be read. For example: the expression fails"), true)
	te.Equal(t, "the first row", b.texts("a.row")[0], "{coupon: 5, id: 1}")

	b.follow("#csv")
	b.sees("1 item could not be read")
	server.Kill()
	b.follow("#again")
	b.sees("Redis cannot be reached", "No file was downloaded")
	server.Restart()
	fill(t, server.Client(), "q", 1, func(int) []byte { return []byte(`{"coupon":7}`) })
	other := openTab(t)
	other.visit(ui.url + "queue?queue=q")
	other.sees("All 1 pending item") // so the inspector has its Redis again
	file := b.saves("#again")
	te.Equal(t, "the file has the item", strings.Contains(file, `{""coupon"":7}`), true)
}

func TestAnOperatorFindsAnOrderOnAPhone(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	rdb := server.Client()
	bomb := te.Must(compress.Zstd(compat.String()).Encode("[" + strings.Repeat("1,", 200_000) + "1]"))
	fill(t, rdb, "q", 100, func(i int) []byte {
		if i == 0 {
			return bomb
		}
		return numbered(i)
	})
	te.OK(t, rdb.RPush(t.Context(), "q", `{"address":"`+strings.Repeat("x", 300)+`","order":88123}`).Err())
	b := openTab(t)
	b.do(chromedp.EmulateViewport(360, 740))
	ui := startUI(t, server.Addr())
	b.visit(ui.url)
	b.await(`document.querySelector("thead a") && [...document.querySelectorAll("thead a")].every((a) => a.offsetHeight >= 44 && a.offsetWidth >= 44)`)
	b.visit(ui.url + "queue?queue=q")
	b.sees("(too large to decode here)")

	b.follow(".bar:nth-child(8) a")
	b.sees("Zoom out")
	te.Equal(t, "a bar for each item of that hour", len(b.texts(".bar a")), len(b.texts("a.row")))
	te.Equal(t, "the page's width", value[int](b, "document.documentElement.scrollWidth"), 360)
	b.follow(".chips a:not(.chip)")

	b.enter("contains", "88123 ")
	b.leave(func() { b.press(kb.Enter) })
	b.sees("Found in another state")
	b.follow(".empty .primary")
	te.Equal(t, "what matched", b.texts("mark"), []string{"order: 88123"})
}

func TestZerosCanBeReadInBothThemes(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	fill(t, server.Client(), "q", 1, numbered)
	ui := startUI(t, server.Addr())
	b := openTab(t)
	// The least ratio of contrast, as WCAG defines it, between a zero and its card.
	const least = `{
		const light = (color) => color.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
			.reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4), 0.05);
		Math.min(...["light", "dark"].flatMap((theme) => {
			document.documentElement.dataset.theme = theme;
			return [...document.querySelectorAll(".zero b, td.zero")].map((zero) => {
				const ratio = light(getComputedStyle(zero).color) / light(getComputedStyle(zero.closest(".card")).backgroundColor);
				return Math.max(ratio, 1 / ratio);
			});
		}));
	}`
	for _, address := range []string{"", "queue?queue=q"} {
		b.visit(ui.url + address)
		b.await(`document.querySelector(".zero")`)
		if ratio := value[float64](b, least); ratio < 4.5 {
			t.Errorf("a zero on %q has a contrast of %.1f", address, ratio)
		}
	}
}

func TestPreviousLeadsAllTheWayBackThroughAnotherProcess(t *testing.T) {
	t.Parallel()
	const pages = 13
	server := redisserver.Start(t)
	fill(t, server.Client(), "q", 50*pages, numbered)
	var replica atomic.Pointer[url.URL]
	balancer := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(replica.Load()) }})
	defer balancer.Close()

	replica.Store(te.Must(url.Parse(startUI(t, server.Addr()).url)))
	b := openTab(t)
	b.visit(balancer.URL + "/queue?queue=q")
	for range pages - 1 {
		b.follow("[rel=next]")
	}
	replica.Store(te.Must(url.Parse(startUI(t, server.Addr()).url)))
	for n := pages - 2; n >= 0; n-- {
		b.follow("[rel=prev]")
		te.Equal(t, "the first row", b.texts("a.row")[0], string(numbered(50*n)))
	}
	te.Equal(t, "links back from the first", b.texts("[rel=prev]"), []string{})
}
