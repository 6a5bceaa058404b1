portable_sources += \
	src/advise/advice.c src/advise/advice.h \
	src/advise/builder.c \
	src/advise/candidates.c src/advise/candidates.h \
	src/advise/choose.c \
	src/advise/notes.c \
	src/advise/plan.c src/advise/plan.h \
	src/advise/ranking.c src/advise/ranking.h \
	src/advise/steps.c
