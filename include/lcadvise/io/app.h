/** The files that advise_launch() and the tuner read: the app's own code, and saved tunings. */
#ifndef LCADVISE_IO_APP_H
#define LCADVISE_IO_APP_H

#include <lcadvise/lcadvise.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Undo lca_ignore_own_code(). Reading the code is the default, so no other app needs this. */
lca_status lca_read_own_code(void);

/** Start the tuner from the launches saved in @p path, and save there each one that it settles
 *  on. The file need not exist, and many processes may share it. NULL stops saving.
 *  @return LCA_ERR_INPUT if the file is damaged, LCA_ERR_VERSION if a newer release wrote it, or
 *          LCA_ERR_SYSTEM. The file is then left alone, and tuning goes on without it. */
lca_status lca_tunings_use(const char *path);

#ifdef __cplusplus
}
#endif

#endif
