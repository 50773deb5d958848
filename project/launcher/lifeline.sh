# Usage: sh lifeline.sh GRACE_SECONDS COMMAND...
# Becomes the command, and stops its process group if `up` is killed before it can do so itself.
# Standard input is a pipe from `up`, which the kernel closes however `up` ends.
tenths=$(($1 * 10))
shift
exec 9<&0 </dev/null
(
    trap '' TERM
    read -r _ <&9
    kill -TERM 0
    while kill -0 $$ && [ $((tenths -= 1)) -gt 0 ]; do sleep 0.1; done
    kill -KILL 0
) >/dev/null 2>&1 &
exec "$@" 9<&-
