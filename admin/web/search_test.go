package web_test

import (
	"fmt"
	"testing"

	"github.com/rdelay/rdelay/admin/web"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestPreviousLeadsAllTheWayBack(t *testing.T) {
	s := newSite(t, web.Options{})
	const pages = 14
	s.ready("q", 50*pages, func(i int) string { return fmt.Sprint("item-", i) })
	for _, search := range []string{"", "&contains=item"} {
		page := s.get("queue?queue=q&state=ready" + search)
		for range pages - 1 {
			page = page.follow(`rel="next"`)
		}
		for n := pages - 2; n >= 0; n-- {
			page = page.follow(`rel="prev"`)
			te.Equal(t, "the first row", page.rows()[0], fmt.Sprint("item-", 50*n))
		}
		te.Equal(t, "links back from the first", page.findAll(`rel="(prev)"`), nil)
	}
}
