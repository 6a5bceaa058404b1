pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/lcadvise
aclocaldir = $(datadir)/aclocal

pkgconfig_DATA = packaging/lcadvise.pc
cmake_DATA = packaging/lcadvise-config.cmake packaging/lcadvise-config-version.cmake
dist_cmake_DATA = packaging/lcadvise-check.cmake
dist_aclocal_DATA = packaging/lcadvise.m4
if WITH_IO
pkgconfig_DATA += packaging/lcadvise-io.pc
endif

filled_in = \
	packaging/lcadvise.pc packaging/lcadvise-io.pc \
	packaging/lcadvise-config.cmake packaging/lcadvise-config-version.cmake

# Filled in on every run, since `make install prefix=DIR` changes the folders. Outside the system's
# own library folders an app gets a run path, in the one spelling that nvcc, gcc and clang all take.
$(filled_in): FORCE
	@$(MKDIR_P) packaging
	@case '$(libdir)' in /usr/lib | /usr/lib64 | /usr/lib/*-linux-* | /lib*) rpath= ;; \
	*) rpath='-Xlinker -rpath=$${libdir}' ;; esac; \
	sed -e 's|@prefix[@]|$(prefix)|' -e 's|@bindir[@]|$(bindir)|' -e 's|@libdir[@]|$(libdir)|' \
	    -e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
	    -e 's|@LIBRARY_NEEDS[@]|$(LIBRARY_NEEDS)|' -e 's|@IO_PACKAGES[@]|$(IO_PACKAGES)|' \
	    -e 's|@STATIC_LINK_FLAGS[@]|$(STATIC_LINK_FLAGS)|' \
	    -e "s|@RPATH[@]|$$rpath|" $(top_srcdir)/$@.in > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv -f $@.new $@; fi

FORCE:

CLEANFILES += $(filled_in)
EXTRA_DIST += \
	packaging/lcadvise.pc.in packaging/lcadvise-io.pc.in \
	packaging/lcadvise-config.cmake.in packaging/lcadvise-config-version.cmake.in \
	LICENSE README.md bootstrap docs

dist_man_MANS = packaging/man/lcadvise.3

# Each public function is a name for the one page on the API.
man_aliases = sed -n '/^\.SH NAME/,/^\\-/s/^\([a-z_0-9]*_[a-z_0-9]*\),*$$/\1/p' \
	$(top_srcdir)/packaging/man/lcadvise.3

install-data-hook:
	for name in $$($(man_aliases)); do \
	    echo '.so man3/lcadvise.3' > "$(DESTDIR)$(man3dir)/$$name.3" || exit; done
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(top_srcdir)/README.md '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(top_srcdir)/docs/*.md '$(DESTDIR)$(docdir)/docs'

uninstall-local:
	for name in $$($(man_aliases)); do rm -f "$(DESTDIR)$(man3dir)/$$name.3"; done
	rm -f '$(DESTDIR)$(docdir)/README.md' '$(DESTDIR)$(docdir)'/docs/*.md

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
if WITH_IO
dist_man_MANS += packaging/man/lcadvise.1
dist_bashcompletion_DATA = packaging/completion/lcadvise
dist_zshcompletion_DATA = packaging/completion/_lcadvise
endif

# From a tarball, so that the source tree stays clean.
.PHONY: deb
deb: dist
	rm -rf deb && mkdir deb && tar -C deb -xzf $(distdir).tar.gz
	cd deb/$(distdir) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign

clean-local:
	rm -rf deb

EXTRA_DIST += \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/lcadvise.install debian/liblcadvise-dev.install debian/liblcadvise-io0.install \
	debian/liblcadvise0.install debian/not-installed
