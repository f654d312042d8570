# Runs the command line in $1. If the parent is killed, ends this process group, which is all ours.
(while kill -0 $PPID; do sleep 0.1; done; kill -KILL 0) >/dev/null 2>&1 &
watcher=$!
sh -c "$1"
status=$?
kill $watcher
exit $status
