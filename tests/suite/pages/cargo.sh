#!/bin/bash
# Stands in for cargo: makes debug builds that reuse the test suite's, and shortens what they run.
set -eu
command=$1
shift
words=()
for word; do [ "$word" = --release ] || words+=("$word"); done
options=(--config "target.'cfg(all())'.runner = ['$REPOSITORY/tests/suite/pages/shorten.sh']")
export STARTED_IN=$PWD

case "$command ${words[*]}" in
bench* | test* | run*--example*)
    # These have the development dependencies, so the library that the suite uses is theirs too.
    options+=(--manifest-path "$REPOSITORY/Cargo.toml" --target-dir "$BUILDS" --profile dev)
    ;;
*)
    export CARGO_BUILD_BUILD_DIR=$BUILDS CARGO_TARGET_DIR=$PWD/target CARGO_INCREMENTAL=0
    [ "$command" != install ] || options+=(--debug)
    ;;
esac
exec "$REAL_CARGO" "$command" "${options[@]}" "${words[@]}"
