# Sourced by the unpack-* scripts, which set `suite`, `packages` and `folder`. It unpacks programs that Debian 12
# lacks from a later suite. They run on that suite's own libraries, so the system is not changed.

# apt keeps all its state in the folder and sees nothing installed, so it downloads every dependency.
download() {
    local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    source /etc/os-release
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" \
        'Component: main' | sed -n 1p)
    mkdir -p "$folder"/apt/{lists/partial,archives/partial,empty}
    : >"$folder/apt/status"
    echo "deb [signed-by=$keyring] ${mirror:?apt has no source for $VERSION_CODENAME} $suite main" >"$folder/apt/sources.list"
    local apt=(apt-get -qq -o Dir::Etc::sourcelist="$folder/apt/sources.list" -o Dir::Etc::sourceparts="$folder/apt/empty"
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" -o Dir::Cache="$folder/apt")
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}"
}

unpack() {
    echo "Unpacking ${packages[*]} into $folder"
    rm -rf "$folder"/{apt,root,contents}
    download
    mkdir "$folder/root"
    for package in "$folder"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$folder/root"
    done
    rm -rf "$folder/apt"
}

# Holds the folder's lock until the script ends.
unpack_once() {
    local contents="$suite ${packages[*]}"
    mkdir -p "$folder"
    exec 9>"$folder/lock"
    flock 9
    if [[ ! -f $folder/contents || $(<"$folder/contents") != "$contents" ]]; then
        unpack >&2
        echo "$contents" >"$folder/contents"
    fi
}

# write_launcher NAME: a script of the standard input, which has $folder, and the libraries' folder as $lib.
write_launcher() {
    {
        cat <<'END'
#!/bin/sh
set -e
folder=$(dirname "$(realpath "$0")")
lib=$folder/root/usr/lib/$(uname -m)-linux-gnu
END
        cat
    } >"$folder/$1.new"
    chmod +x "$folder/$1.new"
    mv "$folder/$1.new" "$folder/$1"
}
