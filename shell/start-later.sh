#!/usr/bin/env bash
# Holds a process id until omh knows the task, then becomes the program for it.
# Descriptor 3 brings the folder, the program and its arguments, each ended by a NUL.
words=()
while IFS= read -r -d '' word <&3; do words+=("$word"); done
exec 3<&-
((${#words[@]} > 1)) && cd -- "${words[0]}" && exec "${words[@]:1}"
