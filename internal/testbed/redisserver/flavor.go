//go:build unix

package redisserver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Flavor names a server program.
type Flavor string

// The flavors that test.sh installs. Those from conda-forge are named after
// their package and version.
const (
	// Default is the redis-server on PATH: Redis 7 on Debian 12.
	Default Flavor = "redis-server"
	Redis6  Flavor = "redis-server-6.2.6"
	Redis8  Flavor = "redis-server-8.8.0"
	Valkey  Flavor = "valkey-server-9.1.0"

	// Redis60 is Debian 11's Redis 6.0, from install-redis-6.0.sh. Where that has not
	// run, it is [Redis6] without the commands that 6.2 added.
	Redis60 Flavor = "redis-server-6.0"
)

const addedIn62 = "BLMOVE COPY FAILOVER GEOSEARCH GEOSEARCHSTORE GETDEL GETEX HRANDFIELD LMOVE RESET " +
	"SMISMEMBER XAUTOCLAIM ZDIFF ZDIFFSTORE ZINTER ZMSCORE ZRANDMEMBER ZRANGESTORE ZUNION"

// config returns the flavor's own lines for a server that holds data.
func (f Flavor) config() []string {
	if f == Redis60 && !f.installed() {
		return disabling(strings.Fields(addedIn62))
	}
	return nil
}

// Flavors returns the flavors that have every feature, and so not [Redis60].
func Flavors() []Flavor { return []Flavor{Redis6, Default, Redis8, Valkey} }

func (f Flavor) binary() (string, error) {
	if f == Default {
		path, err := exec.LookPath(string(f))
		if err != nil {
			return "", fmt.Errorf("%w; install it with ./test.sh or: apt-get install redis-server", err)
		}
		return path, nil
	}

	if f == Redis60 && !f.installed() {
		f = Redis6
	}
	return f.cached()
}

// leftOut reports whether test.sh has said that it cannot install the flavor. Any other
// server that is missing fails its tests.
func (f Flavor) leftOut() bool {
	if f == Redis60 && !f.installed() {
		f = Redis6
	}
	return slices.Contains(strings.Fields(os.Getenv("RDELAY_SERVERS_LEFT_OUT")), string(f))
}

func (f Flavor) installed() bool {
	_, err := f.cached()
	return err == nil
}

func (f Flavor) cached() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "rdelay", "servers", string(f))
	dash := strings.LastIndex(string(f), "-")
	program, version := string(f[:dash]), string(f[dash+1:])
	path, err := exec.LookPath(filepath.Join(prefix, "bin", program))
	if err != nil {
		return "", fmt.Errorf("%w; install it with ./test.sh or: micromamba create -y -p %s -c conda-forge %s=%s",
			err, prefix, program, version)
	}
	return path, nil
}
