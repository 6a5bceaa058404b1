report_sources += \
	src/render/advice_json.c src/render/advice_json.h \
	src/render/advice_text.c src/render/advice_text.h \
	src/render/answer.c src/render/answer.h \
	src/render/chart_text.c src/render/chart_text.h \
	src/render/coalescing.c src/render/coalescing.h \
	src/render/launch_text.c src/render/launch_text.h \
	src/render/layout.c src/render/layout.h \
	src/render/markup.c src/render/markup.h \
	src/render/style.h
