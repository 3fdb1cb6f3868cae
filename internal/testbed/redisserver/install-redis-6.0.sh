#!/usr/bin/env bash
# Unpacks Debian 11's Redis 6.0, with the libraries that later systems lack, into the
# directory given. It needs apt and Debian's archive keys, but not root, and leaves
# the system's own packages and package lists alone.
set -euo pipefail
prefix=$1
[[ -x $prefix/bin/redis-server ]] && exit

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial parts
# The mirror that this system uses.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | sort -u | grep '/debian/$' | head -1)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bullseye main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o "Dir::Etc::sourceparts=$work/parts"
  -o "Dir::State::lists=$work/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$work"
  -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false)
"${apt[@]}" update --error-on=any
"${apt[@]}" download redis-tools libatomic1 libjemalloc2 liblua5.1-0 liblzf1 libssl1.1 lua-bitop lua-cjson
for package in *.deb; do dpkg -x "$package" root; done

# Debian ships one program, which is the server when it has that name.
mkdir -p "$prefix"/{bin,lib}
cp -a root/usr/lib/*-linux-gnu*/lib* "$prefix/lib"
cp root/usr/bin/redis-check-rdb "$prefix/lib/redis-server"
LD_LIBRARY_PATH=$prefix/lib "$prefix/lib/redis-server" --version | grep 'v=6\.0\.'
printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$prefix/lib" "$prefix/lib/redis-server" >"$prefix/bin/redis-server"
chmod +x "$prefix/bin/redis-server"
