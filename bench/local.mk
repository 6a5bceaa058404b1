bench_headers = \
	bench/sweep.cuh bench/harness/harness.h \
	bench/training/assorted.cuh \
	bench/training/learning.cuh bench/training/science.cuh \
	bench/held-out/learning.cuh bench/held-out/science.cuh
bench_tables = \
	bench/sweeps/cases.tsv bench/sweeps/h100-times.tsv \
	bench/sweeps/h200-times.tsv bench/sweeps/h100-40sm-times.tsv \
	bench/training/cases.tsv bench/training/h100-times.tsv \
	bench/training/h200-times.tsv bench/training/h100-40sm-times.tsv \
	bench/held-out/cases.tsv bench/held-out/h100-times.tsv \
	bench/held-out/h200-times.tsv bench/held-out/h100-40sm-times.tsv \
	bench/calibrated/h100.json bench/calibrated/h200.json \
	bench/generated/h100.jsonl.xz bench/generated/h100-40sm.jsonl.xz \
	bench/generated-unseen/h100.jsonl.xz bench/generated-unseen/h100-40sm.jsonl.xz \
	bench/generated-unseen/h200.jsonl.xz \
	bench/public-choice/h100.jsonl.xz bench/public-choice/h200.jsonl.xz \
	bench/public-test/h100.jsonl.xz bench/public-test/h200.jsonl.xz
bench_sources = \
	bench/harness/shapes.cu bench/harness/trial.cu bench/sweeps/kernels.cu \
	bench/training/kernels.cu bench/held-out/kernels.cu
EXTRA_DIST += $(bench_headers) $(bench_tables) \
	bench/cases.py bench/generate.py bench/kernel_tuner_trials.py bench/sweep.cu bench/sweep.py \
	bench/fit/fit.py bench/fit/harness.c bench/fit/harness.mk bench/fit/harness.py \
	bench/binaries.py bench/gate.py bench/page.py \
	bench/startup.sh bench/score.py bench/report.py bench/test_scores.py
CLEANFILES += bench.tsv bench.svg bench.o

if WITH_IO
TESTS += bench/test_scores.py
check_PROGRAMS += bench/save_tunings
bench_save_tunings_LDADD = src/libcore.la
if HAVE_CUDA_12_4
check_PROGRAMS += bench/record bench/launch_speed bench/call_cost
endif
endif

bench_record_SOURCES = bench/record.cu $(bench_sources)
bench_record_LDADD = $(with_lcadvise) $(CUDA_DRIVER_LIBS)
bench_record_LDFLAGS = $(example_link_flags)

bench_launch_speed_SOURCES = bench/launch_speed.cu $(bench_sources)
bench_launch_speed_LDADD = $(with_lcadvise)
bench_launch_speed_LDFLAGS = $(example_link_flags)

bench_call_cost_SOURCES = \
	bench/call_cost.cu bench/harness/allocations.c $(bench_sources)
bench_call_cost_LDADD = $(with_lcadvise)
bench_call_cost_LDFLAGS = $(example_link_flags)

bench/record.o: bench/record.cu
bench/launch_speed.o: bench/launch_speed.cu $(pkginclude_HEADERS)
bench/call_cost.o: bench/call_cost.cu tests/hardware/resident.h $(pkginclude_HEADERS)
$(bench_sources:.cu=.o): $(bench_sources)
$(bench_sources:.cu=.o) bench/record.o bench/launch_speed.o bench/call_cost.o: \
		$(bench_headers)
	$(AM_V_GEN)$(nvcc_for_hopper) --extended-lambda --expt-relaxed-constexpr \
		-c -o $@ $(srcdir)/$(@:.o=.cu)

# These need a GPU with 9 GB free. docs/benchmarks.md explains them.
.PHONY: bench bench-launches bench-calls
bench: bench/launch_speed$(EXEEXT) bench/call_cost$(EXEEXT)
	@$(MAKE) $(AM_MAKEFLAGS) bench-calls
	@$(MAKE) $(AM_MAKEFLAGS) bench-launches
bench-launches: bench/launch_speed$(EXEEXT)
	bench/launch_speed > bench.tsv
	python3 $(srcdir)/bench/report.py bench.tsv bench.svg
bench-calls: bench/call_cost$(EXEEXT)
	bench/call_cost $(NVCC) -O3 -arch=sm_90 -c -o bench.o \
		$(srcdir)/bench/sweeps/kernels.cu

# These need no GPU.
.PHONY: bench-gate bench-page bench-startup bench-tunings
bench-gate: lcadvise$(EXEEXT)
	python3 -B $(srcdir)/bench/gate.py ./lcadvise
bench-page: lcadvise.html
	$(page_python) $(srcdir)/bench/page.py
bench-startup: lcadvise$(EXEEXT)
	$(top_srcdir)/bench/startup.sh ./lcadvise
bench-tunings: bench/save_tunings$(EXEEXT)
	bench/save_tunings

# This needs nvcc and no GPU.
EXTRA_DIST += bench/proofs.py
if WITH_IO
check_PROGRAMS += bench/proofs
bench_proofs_SOURCES = bench/proofs.c
bench_proofs_LDADD = src/libcore.la
endif
.PHONY: bench-proofs
bench-proofs: bench/proofs$(EXEEXT)
	$(top_srcdir)/bench/proofs.py --nvcc '$(NVCC)' bench/proofs

# What `lcadvise run` adds to a launch, which needs a GPU.
EXTRA_DIST += bench/run.py bench/run_overhead.cu
CLEANFILES += run_overhead
.PHONY: bench-run
bench-run: all
	$(NVCC) -O3 -arch=sm_90 -o run_overhead $(srcdir)/bench/run_overhead.cu
	python3 $(srcdir)/bench/run.py ./lcadvise launch ./run_overhead
