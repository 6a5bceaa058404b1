# Builds NAME.fuzzer in the current folder, for tests/fuzz/run, which sets root.
FUZZ_CC ?= clang
libraries := libelf libzstd liblz4 jansson
flags := -std=c11 -D_GNU_SOURCE -g -O1 -pthread -I$(root)/include -I$(root)/src \
	-fsanitize=address,undefined -fno-sanitize-recover=all $(shell pkg-config --cflags $(libraries))
sources := $(shell cd '$(root)' && find src/*/ -name '*.c' | grep -Ev '^src/(cli|web|inject)/')
objects := $(sources:.c=.o)

# The model parses nothing, so its branches need not steer the search.
coverage := -fsanitize=fuzzer-no-link
src/model/%.o src/advise/%.o: coverage :=

vpath %.c $(root)
.SECONDARY:

%.fuzzer: tests/fuzz/%.o instrumented.a
	$(FUZZ_CC) $(flags) -fsanitize=fuzzer -o $@ $^ $(shell pkg-config --libs $(libraries)) -lsupc++ -ldl

# Made anew each time, since files in different folders share names.
instrumented.a: $(objects)
	rm -f $@ && ar qcs $@ $^

%.o: %.c
	mkdir -p $(@D)
	$(FUZZ_CC) $(flags) $(coverage) -MMD -MP -c -o $@ $<

-include $(objects:.o=.d) $(wildcard tests/fuzz/*.d)
