# The page: the same C as WebAssembly, in one HTML file. Only `make page` needs this toolchain.
WASM_CC = clang --target=wasm32-wasi
WASM_OPTIONS = -std=c11 -O2 -Wall -Wextra -ffp-contract=off -fno-math-errno
WASM_LINK_OPTIONS = -mexec-model=reactor -Wl,--strip-all,--stack-first,-z,stack-size=1048576 \
	-Wl,--export=malloc,--export=free,--export=lca_error,--export=lca_version

page_own_sources = src/web/exports.c src/web/paste.c src/web/paste.h src/web/platform.c \
	src/web/reply.c src/web/reply.h
page_files = src/web/index.html src/web/page.css src/web/bundle.py \
	src/web/core.js src/web/form.js src/web/page.js src/web/plots.js src/web/view.js
EXTRA_DIST += $(page_own_sources) $(page_files) src/web/tsconfig.json
CLEANFILES += lcadvise.wasm lcadvise.html $(embedded_page)

page_sources = $(page_own_sources) $(portable_sources) $(portable_io_sources) $(report_sources)
lcadvise.wasm: $(page_sources)
	$(AM_V_GEN)sources=; \
	for file in $(page_sources); do \
	    case $$file in *.c) sources="$$sources $(srcdir)/$$file" ;; esac; \
	done; \
	$(WASM_CC) -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src $(WASM_OPTIONS) \
	    $(WASM_LINK_OPTIONS) -o $@ $$sources -lc++abi

lcadvise.html: lcadvise.wasm $(page_files)
	$(AM_V_GEN)python3 $(srcdir)/src/web/bundle.py $(srcdir)/src/web/index.html lcadvise.wasm $@

# What `lcadvise page` writes. A tarball carries it built. In a checkout it is empty until
# `make page`, and again once a source has changed, so that the command never holds an old one.
embedded_page = src/web/embedded.html
released_page = src/web/lcadvise.html
page_object = src/cli/page.lo
$(page_object): $(embedded_page)

$(embedded_page): $(page_sources) $(page_files)
	@$(MKDIR_P) src/web
	$(AM_V_GEN)if test -f $(srcdir)/$(released_page); then cat $(srcdir)/$(released_page); fi > $@

page: lcadvise.html $(embedded_page)
	@cmp -s lcadvise.html $(embedded_page) || cp lcadvise.html $(embedded_page)
.PHONY: page

dist-hook: $(embedded_page)
	if test -s $(embedded_page) || $(MAKE) $(AM_MAKEFLAGS) page; \
	then cp $(embedded_page) $(distdir)/$(released_page); \
	else echo 'warning: this tarball lacks the page; run ./bootstrap page first' >&2; fi
