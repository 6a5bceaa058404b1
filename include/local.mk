pkginclude_HEADERS += \
	include/lcadvise/cuda.h \
	include/lcadvise/driver.h \
	include/lcadvise/launch.h \
	include/lcadvise/lcadvise.h \
	include/lcadvise/sized.h \
	include/lcadvise/traits.h

if WITH_IO
pkginclude_HEADERS += include/lcadvise/io.h
lcadviseiodir = $(pkgincludedir)/io
lcadviseio_HEADERS = \
	include/lcadvise/io/app.h \
	include/lcadvise/io/code.h \
	include/lcadvise/io/devices.h \
	include/lcadvise/io/gate.h \
	include/lcadvise/io/kernels.h
endif
