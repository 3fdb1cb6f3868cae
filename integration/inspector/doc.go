// Package inspector tests "rdelay ui" in Chromium, on real Redis and with real Redisson,
// and has its benchmark. It is a module of its own, so that rdelay does not need chromedp.
package inspector
