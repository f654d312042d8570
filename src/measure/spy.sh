#!/bin/sh
# Stands in for the compiler that it is named after, and notes where and how that is called.
PATH=$TILEWRIGHT_PATH
printf '%s\0' "$(pwd -P)" "${0##*/}" "$@" >"$TILEWRIGHT_CALLS/$$"
exec "${0##*/}" "$@"
