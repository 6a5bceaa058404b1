# Builds harness.so in the current folder. The model's files are built for this machine alone.
ROOT := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
VPATH = $(ROOT)
FOLDERS = base gpu ptx/* model advise
SOURCES = $(wildcard $(FOLDERS:%=$(ROOT)/src/%/*.c)) $(ROOT)/bench/fit/harness.c
OBJECTS = $(SOURCES:$(ROOT)/%.c=%.o)
CPPFLAGS = -MMD -MP -D_GNU_SOURCE -DLCA_FITTING -I$(ROOT)/include -I$(ROOT)/src
CFLAGS = -O1 -fPIC

src/model/%.o: CFLAGS = -O2 -fPIC -march=native -Wno-psabi -DLCA_LANES=8

harness.so: $(OBJECTS)
	$(CC) -shared -Wl,-Bsymbolic -o $@ $^ -lm

%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(OBJECTS:.o=.d)
