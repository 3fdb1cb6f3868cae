package main

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// uiAccess says where the inspector listens, and who may use it.
type uiAccess struct {
	listen     string
	hosts      []string
	secret     secretFlags
	noPassword bool

	// These are set by check.
	address  *net.TCPAddr
	password string
}

func (u *uiAccess) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&u.listen, "listen", defaultUIAddress, "the `address` to serve on; beyond loopback it needs a password")
	flags.StringSliceVar(&u.hosts, "host", nil, "the host `names` or addresses that browsers will use, besides localhost and that of --listen")
	u.secret.addTo(flags, "ui-password", "the password that viewers must give, with any user name")
	flags.BoolVar(&u.noPassword, "no-password", false, "listen beyond loopback with no password, as behind a proxy that has its own login")
}

func (u *uiAccess) check() (err error) {
	listenHost, _, err := net.SplitHostPort(u.listen)
	if err == nil {
		u.address, err = net.ResolveTCPAddr("tcp", u.listen)
	}
	if err != nil {
		return fmt.Errorf("--listen needs HOST:PORT, such as %s: %w", defaultUIAddress, err)
	}
	if err := u.secret.apply(&u.password); err != nil {
		return err
	}
	switch {
	case u.noPassword && u.password != "":
		return errors.New("give either a password or --no-password")
	case !u.address.IP.IsLoopback() && !u.noPassword && u.password == "":
		return fmt.Errorf("on %s other machines could read every payload; set a password with --ui-password-file or --ui-password-env, or waive it with --no-password", u.listen)
	}
	for i, host := range u.hosts {
		if u.hosts[i] = hostName(host); u.hosts[i] == "" || strings.ContainsAny(host, "/*") {
			return fmt.Errorf("--host needs a whole name, such as queues.example.com, not %q", host)
		}
	}
	if u.address.IP != nil && !u.address.IP.IsUnspecified() {
		u.hosts = slices.Insert(u.hosts, 0, hostName(listenHost)) // the first goes in the printed address
	}
	u.hosts = append(u.hosts, "localhost", "127.0.0.1", "::1")
	return nil
}

// hostName leaves out the port, which a tunnel or a proxy changes.
func hostName(host string) string {
	if net.ParseIP(host) == nil {
		host = (&url.URL{Host: strings.TrimSpace(host)}).Hostname()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func (u *uiAccess) url(listening net.Addr) string {
	_, port, _ := net.SplitHostPort(listening.String())
	return "http://" + net.JoinHostPort(u.hosts[0], port) + "/"
}

// guard refuses other hosts, since any web page can make its own name resolve to 127.0.0.1.
func (u *uiAccess) guard(next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(u.password)) // digests are of one length, so comparing tells nothing
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		got := sha256.Sum256([]byte(password))
		switch host := hostName(r.Host); {
		case !slices.Contains(u.hosts, host):
			http.Error(w, fmt.Sprintf("rdelay ui does not serve the host %.100q. If it should, name it with --host.", host), http.StatusMisdirectedRequest)
		case u.password != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="rdelay", charset="UTF-8"`)
			http.Error(w, "Give the inspector's password, with your name as the user.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
