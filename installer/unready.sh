#!/bin/sh
# Usage: unready.sh REASON ARGS...
# Answer `belay ARGS` when belay cannot run, in the form that the caller understands. This is sh because the reason
# may be that there is no Python. REASON is one line with no double quote or backslash, so it can go into JSON as it is.
reason=$1
shift

case "${1-} ${2-}" in
"hook session-start")
    runtimes=${BELAY_DIR:-$HOME/.belay}/runtime
    read -r told 2>/dev/null <"$runtimes/told"
    [ "${told-}" = "$reason" ] && exit 0
    umask 077
    { mkdir -p "$runtimes" && printf '%s\n' "$reason" >"$runtimes/told"; } 2>/dev/null
    printf '{"systemMessage":"belay: %s"}\n' "$reason"
    ;;
"hook user-prompt-expansion")
    # hooks/entry lets calls through while this file is there and belay cannot run.
    if grep -Eq '"command_name": ?"(belay:)?belay-disarm"' &&
        touch "${TMPDIR:-/tmp}/belay-freed-${CLAUDE_CODE_SESSION_ID-}" 2>/dev/null; then
        printf '{"continue":false,"stopReason":"%s","systemMessage":"belay: %s"}\n' \
            "belay cannot run, so this session is freed. A loop that was armed here returns when it can." "$reason"
        exit 0
    fi
    printf '{"continue":false,"stopReason":"%s","systemMessage":"belay: %s"}\n' \
        "belay is not set up yet, so nothing was done. Type the command again once it is." "$reason"
    ;;
"hook stop")
    printf '{"systemMessage":"belay did not run the checks: %s"}\n' "$reason"
    ;;
"hook pre-tool-use")
    printf 'belay: %s\n' "$reason" >&2
    exit 1
    ;;
"hook "*) ;;
"statusline --then")
    exec /bin/sh -c "${3-}"
    ;;
"statusline "*)
    echo "belay: not set up yet"
    ;;
*)
    printf 'belay: %s\n' "$reason" >&2
    exit 1
    ;;
esac
