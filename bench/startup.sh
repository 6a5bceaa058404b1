#!/bin/sh
# startup.sh LCADVISE: times the command with no GPU beside `true`. Needs hyperfine.
set -eu
CUDA_VISIBLE_DEVICES='' exec hyperfine --shell=none --warmup 100 --runs 2000 \
    --command-name true true \
    --command-name 'a named GPU' "$1 --gpu h100 --regs 32 --smem 4096 --size 1000000" \
    --command-name 'a named GPU, 2-D, as JSON' "$1 --gpu h100 --regs 32 --size 4096x4096 --json" \
    --command-name 'each generation' "$1 --regs 32 --smem 4096"
