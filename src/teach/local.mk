report_sources += \
	src/teach/curve.c src/teach/curve.h \
	src/teach/exercise.c src/teach/exercise.h \
	src/teach/figure.c src/teach/figure.h \
	src/teach/kinds_grid.c \
	src/teach/kinds_sm.c \
	src/teach/kinds_warp.c \
	src/teach/plot.c src/teach/plot.h \
	src/teach/plot_compare.c \
	src/teach/plot_curves.c \
	src/teach/plot_edges.c \
	src/teach/plot_memory.c \
	src/teach/plot_sm.c \
	src/teach/plot_waves.c \
	src/teach/sheet.c src/teach/sheet.h \
	src/teach/sheet_formats.h \
	src/teach/sheet_gift.c \
	src/teach/sheet_markdown.c \
	src/teach/sheet_settings.h \
	src/teach/svg.c src/teach/svg.h \
	src/teach/words.c src/teach/words.h
