#ifndef LCA_BASE_IDENTITY_H
#define LCA_BASE_IDENTITY_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whether two looks at a path saw one file, unchanged. */
static inline bool lca_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

#endif
