#!/bin/bash
# Runs a program with the arguments that a page gives it, but on little work. It stands in for
# tilewright, and is Cargo's runner.
set -eu
if [ "${0##*/}" = tilewright ]; then program=$TILEWRIGHT; else program=$1 && shift; fi
cd "${STARTED_IN-.}"

words=() previous=
for word; do
    case $previous in
    --budget) [ "$word" = 0 ] || word=1s ;;
    --size | --sweep) word=$(sed -E 's/([0-9])0\b/\1/g' <<<"$word") ;;
    esac
    words+=("$word")
    previous=$word
done

# Adds an option at a position, unless the page gives it.
supply() {
    [[ " ${words[*]} " == *" $2"[\ =]* ]] || words=("${words[@]:0:$1}" "$2" "$3" "${words[@]:$1}")
}

case "${program##*/} ${1-}" in
"tilewright tune") supply 1 --budget 1s ;;
suite-*) export PROGRAMS=2 ;;
peers-*)
    [[ ${1-} != -* || ${1-} = --fortran ]] || supply 0 --only blur
    supply 0 --at-most 24 && supply 0 --rounds 1 && supply 0 --peers gcc
    ;;
blas-*) supply 0 --only gemm-ijk && supply 0 --shapes 8x8x8 && supply 0 --rounds 1 && supply 0 --budget 1s ;;
tool-*) supply 0 --only transpose && supply 0 --statements 1 && supply 0 --lines 10 && supply 0 --runs 1 && supply 0 --budget 1s ;;
esac
exec "$program" "${words[@]}"
