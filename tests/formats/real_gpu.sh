#!/bin/sh
# On a real GPU, `devices` agrees with the runtime, and its file gives the live GPU's advice.
set -eu

properties=$("${top_builddir:?}/tests/formats/runtime_properties") || exit
echo "$properties" | while read -r index member; do
    "$LCADVISE" devices --index "$index" --json | grep -qF "$member" ||
        { echo "GPU $index lacks $member"; exit 1; }
done
echo "$(echo "$properties" | wc -l) properties agree"

saved=$("$LCADVISE" devices --index 0 --json)
for question in '--regs 32 --smem 4096' '--regs 72 --size 4096x4096' \
    '--regs 40 --smem 60K --size 1000000 --mapping stride'; do
    # shellcheck disable=SC2086 # The question is several words.
    set -- $question --top 4 --explain --json
    live=$("$LCADVISE" "$@")
    [ "$live" = "$(echo "$saved" | "$LCADVISE" --device - "$@")" ] ||
        { echo "the saved file's advice differs for $question"; exit 1; }
done
echo "the saved file gives the same advice"
