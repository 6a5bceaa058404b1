portable_sources += \
	src/advise/accesses.c \
	src/advise/advice.c src/advise/advice.h \
	src/advise/bounds.c \
	src/advise/builder.c \
	src/advise/candidates.c src/advise/candidates.h \
	src/advise/choose.c \
	src/advise/classes.c src/advise/classes.h \
	src/advise/contest.c src/advise/contest.h \
	src/advise/notes.c \
	src/advise/parts.h \
	src/advise/plan.c src/advise/plan.h \
	src/advise/ranking.c src/advise/ranking.h \
	src/advise/reason.c \
	src/advise/steps.c \
	src/advise/verdict.c \
	src/advise/warp_steps.c src/advise/warp_steps.h
