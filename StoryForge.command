#!/bin/sh
# Double-click to open StoryForge on macOS.
cd "$(dirname "$0")" || exit 1
for python in python3.15 python3; do
  "$python" -c "" 2>/dev/null && exec "$python" start.py "$@"
done
echo "StoryForge needs Python 3.15: https://www.python.org/downloads/"
exit 1
