#!/usr/bin/env bash
# Installs what is missing and runs every test of every module with the race
# detector, on real servers and real Redisson. Arguments go to `go test`;
# --install runs no test.
#
# Redis, the JDK and Maven come from apt where it can be used, and otherwise from
# conda-forge, as Node.js does. Whatever is not from apt lives under rdelay in the user's
# cache directory. Chromium, PostgreSQL and MariaDB come from apt alone. The other servers need micromamba:
# without it their tests are skipped, and the last line says so.
set -euo pipefail
cd "$(dirname "$0")"

# The same directory as Go's os.UserCacheDir, where the tests look.
if [[ $(uname) == Darwin ]]; then
  cache=$HOME/Library/Caches/rdelay
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdelay
fi

say() { echo "test.sh: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

have_redis() { have redis-server; }
have_browser() { have chromium || have chromium-browser || have google-chrome || [[ -d "/Applications/Google Chrome.app" ]]; }
have_postgres() { have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
have_mariadb() { have mariadbd || [[ -x /usr/sbin/mariadbd ]]; }
have_java() { have mvn && [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)); }

# from_apt PACKAGE... works for root, and where sudo needs no password.
from_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  have apt-get || return
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || return
    apt=(sudo -n "${apt[@]}")
  fi
  say "installing ${*:-package lists} with apt"
  "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "$@"
}

# unpacked_from_apt DIRECTORY PACKAGE... unpacks the first of the packages that apt has.
unpacked_from_apt() {
  local prefix=$1 package
  shift
  have apt-get && mkdir -p "$prefix" || return
  from_apt || true # a new machine has no package lists
  for package; do
    (cd "$prefix" && apt-get -qq download "$package" 2>/dev/null && dpkg -x ./*.deb . && rm ./*.deb) && return
  done
  return 1
}

# from_conda DIRECTORY PACKAGE... does nothing if it has filled DIRECTORY before.
from_conda() {
  local prefix=$1
  shift
  [[ -e $prefix/.complete ]] && return
  have micromamba || fail "need micromamba to install $* from conda-forge: put it on PATH and run this again." \
    "Without it, 'go test ./...' runs the tests that need only Go."
  say "installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
    fail "cannot install $* from conda-forge"
  touch "$prefix/.complete"
}

have go || fail "need Go on PATH"
[[ $(go env CGO_ENABLED) == 1 || $(uname) == Darwin ]] || fail "the race detector needs a C compiler and CGO_ENABLED=1"

# One for each flavor in internal/testbed/redisserver/flavor.go, and MySQL for the outbox.
left_out=()
for server in redis-server=6.2.6 redis-server=8.8.0 valkey-server=9.1.0 mysql-server=8.4.2; do
  prefix=$cache/servers/${server/=/-}
  if [[ -e $prefix/.complete ]] || have micromamba; then
    from_conda "$prefix" "$server"
  else
    left_out+=("${server/=/-}")
  fi
done
export RDELAY_SERVERS_LEFT_OUT="${left_out[*]-}"
# conda-forge has no Redis 6.0, and the tests can do without it.
if have apt-get && internal/testbed/redisserver/install-redis-6.0.sh "$cache/servers/redis-server-6.0"; then
  say "Redis 6.0 is tested on a real one, from Debian 11"
else
  say "Redis 6.0 cannot be installed here, so it is tested on 6.2 with the newer commands disabled"
fi

if ! have_redis && ! from_apt redis-server; then
  from_conda "$cache/servers/redis-server-7" redis-server=7
  PATH=$cache/servers/redis-server-7/bin:$PATH
fi

if ! have_java && ! { from_apt default-jdk-headless maven && have_java; }; then
  from_conda "$cache/jdk" openjdk=17 maven
  PATH=$cache/jdk/bin:$PATH
  unset JAVA_HOME # Maven would prefer the JDK that it names.
fi

# For the inspector's tests. conda-forge has none, and without one only those tests fail.
if ! have_browser && ! from_apt chromium; then
  say "cannot install Chromium; install it or Google Chrome for integration/inspector"
fi

# For the outbox's tests, which start servers of their own. Without these only those tests fail.
if ! have_postgres && ! from_apt postgresql; then
  say "cannot install PostgreSQL; put its initdb on PATH for integration/outbox"
fi
if ! have_mariadb && ! from_apt mariadb-server-core; then
  say "cannot install MariaDB; put its mariadbd on PATH for integration/outbox"
fi

# For BullMQ, a contender in the benchmark.
if ! have npm && ! { ! have micromamba && from_apt nodejs npm; }; then
  from_conda "$cache/nodejs" nodejs=22
  PATH=$cache/nodejs/bin:$PATH
fi

# For the alerts' test. Debian's package would also start a server, so it is only unpacked.
PATH=$PATH:$cache/prometheus/usr/bin:$cache/prometheus/bin
if ! have promtool && ! unpacked_from_apt "$cache/prometheus" promtool prometheus; then
  from_conda "$cache/prometheus" prometheus
fi

go run ./internal/testbed/prepare
[[ ${1-} == --install ]] && exit

status=0
flags=(-race -tags integration -count=1 -timeout 15m "$@")
go test "${flags[@]}" ./... || status=1
# Each of the other modules has one package of tests, which would leave a processor idle.
find . -mindepth 2 -name go.mod -not -path '*/.*' -exec dirname {} \; | sort |
  xargs -P 2 -I {} go -C {} test "${flags[@]}" ./... || status=1
if [[ $RDELAY_SERVERS_LEFT_OUT ]]; then
  say "not tested, since micromamba is not on PATH to install them: $RDELAY_SERVERS_LEFT_OUT"
fi
exit $status
