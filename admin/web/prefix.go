package web

import (
	"crypto/sha256"
	"encoding/base64"
	"path"
	"strings"
)

// Every link is relative, so the first page's address must end in a slash.

// slashScript adds it where a proxy has stripped the prefix, so that only the browser knows
// the address. It is part of the first page, since no file could be loaded from there.
const slashScript = `if (!location.pathname.endsWith("/")) location.pathname += "/";`

// hashSource lets the content security policy allow one inline script.
func hashSource(script string) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// withFinalSlash returns the first page's address, if the request seems to be for the bare prefix.
func (r *request) withFinalSlash() (to string, lacks bool) {
	asked, query, _ := strings.Cut(r.RequestURI, "?")
	_, isPage := routes[r.page()]
	switch {
	case asked == "" || strings.HasSuffix(asked, "/"):
		return "", false
	case r.URL.Path == "" || r.URL.Path == "/": // it has been stripped
	case strings.HasSuffix(r.Pattern, "/"): // a ServeMux has seen to the slash, so this is below the prefix
		return "", false
	case isPage && (r.page() != "queue" || query != ""), strings.Contains(r.page(), "."):
		return "", false
	}
	return strings.TrimSuffix("./"+path.Base(asked)+"/?"+query, "?"), true
}
