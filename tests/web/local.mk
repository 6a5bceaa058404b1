EXTRA_DIST += tests/web/browser.py tests/web/test_page.py

# This needs Chromium and the page's toolchain, so `make check` leaves it out.
page_python = $(AM_TESTS_ENVIRONMENT) LCADVISE_PAGE='$(abs_top_builddir)/lcadvise.html' python3

check-page: page
	$(MAKE) $(AM_MAKEFLAGS) lcadvise$(EXEEXT)
	tsc -p $(srcdir)/src/web
	$(page_python) $(srcdir)/tests/web/test_page.py

.PHONY: check-page
