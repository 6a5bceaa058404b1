#!/bin/sh
# Times the command on build logs of 5,000 and 50,000 kernels. Needs hyperfine.
#
#   bench_logs.sh PATH-TO-LCADVISE
set -eu

lcadvise=${1:?give the path of the command}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# Every kernel is compiled and then linked, so that the two tools' records are merged too.
for count in 5000 50000; do
    awk -v count="$count" -v q="'" 'BEGIN {
        for (i = 0; i < count; i++) {
            name[i] = "_Z6reduceILi" (i * 7919 % count) "EEvPKfPfi"
            print "ptxas info    : Compiling entry function " q name[i] q " for " q "sm_86" q
            print "ptxas info    : Function properties for " name[i]
            print "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"
            print "ptxas info    : Used " 16 + i % 200 " registers, " i % 97 * 256 " bytes smem"
        }
        for (i = 0; i < count; i++) {
            print "nvlink info    : Function properties for " q name[i] q ":"
            print "nvlink info    : used " 24 + i % 200 " registers, 0 stack, " i % 97 * 256 " bytes smem"
        }
    }' >"$folder/$count.log"
done

for question in '--kernel _Z6reduceILi7EEvPKfPfi' '' --json; do
    hyperfine --shell=none --warmup 1 --runs 5 --parameter-list count 5000,50000 \
        "$lcadvise --from $folder/{count}.log $question"
done
