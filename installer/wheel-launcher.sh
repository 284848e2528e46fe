#!/bin/sh
# The wheel ships this as belay/plugin/bin/belay. pipx, uv or pip has installed the dependencies, so there is no
# runtime to build. From here, PREFIX/lib/pythonX.Y/site-packages/belay/plugin/bin, the prefix is six folders up.
prefix=${0%/*}/../../../../../..
if [ -f "$prefix/pyvenv.cfg" ]; then
    exec "$prefix/bin/python" -I -X utf8 -c 'from belay.main import main; main()' "$@"
fi
exec "$prefix/bin/belay" "$@"
