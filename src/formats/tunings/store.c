/* The tuner's store: the file that the app named, and the entries last read from it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <lcadvise/io/app.h>

#include "base/os.h"
#include "formats/tunings/file.h"
#include "runtime/own_code.h"

static struct {
    lca_mutex lock;
    char path[PATH_MAX]; /* Empty if none is in use. */
    lca_tunings_file file;
} store = {.lock = LCA_MUTEX_INIT, .file.path = store.path};

/* A kernel whose code is out of reach is known by its name and resources alone. */
static json_t *entry_of(const lca_tuning_key *key, const lca_tuning *tuning)
{
    uint64_t digest = key->ptx_digest;
    return !digest && lca_own_code_digest(key->origin, &digest) == LCA_ERR_MEMORY
               ? NULL
               : lca_tunings_entry(key, digest, tuning);
}

/* It looks at the file each time, so that one rank's tuning spares the others. */
static bool load(const lca_tuning_key *key, lca_tuning *tuning)
{
    json_t *wanted = entry_of(key, &(lca_tuning){0});
    lca_lock(&store.lock);
    bool found = wanted && store.path[0] && lca_tunings_refresh(&store.file) == LCA_OK &&
                 lca_tunings_get(&store.file.tunings, wanted, tuning);
    lca_unlock(&store.lock);
    json_decref(wanted);
    return found;
}

static void save(const lca_tuning_key *key, const lca_tuning *tuning)
{
    json_t *entry = entry_of(key, tuning);
    lca_lock(&store.lock);
    if (entry && store.path[0])
        lca_tunings_save(&store.file, entry);
    json_decref(entry);
    lca_unlock(&store.lock);
}

/* The app may change its working folder later. */
static lca_status make_absolute(const char *path, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (!path[0])
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the path of the tunings is empty; name a file");
    if ((path[0] != '/' && !getcwd(folder, sizeof folder)) ||
        snprintf(absolute, PATH_MAX, "%s%s%s", folder, folder[0] ? "/" : "", path) >= PATH_MAX)
        return LCA_FAIL(LCA_ERR_SYSTEM,
                        "%.200s: the path is too long, or the working folder is gone; name "
                        "another file",
                        path);
    return LCA_OK;
}

/* A file that exists is of use even if it is read-only. */
static lca_status check_can_exist(const char *path)
{
    char folder[PATH_MAX];
    char cause[128];
    memcpy(folder, path, sizeof folder);
    char *last_slash = strrchr(folder, '/');
    last_slash[last_slash == folder] = '\0';
    if (access(path, F_OK) == 0 || access(folder, W_OK) == 0)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_SYSTEM,
                    "%s: cannot create it: %s; check that its folder exists and is writable", path,
                    strerror_r(errno, cause, sizeof cause));
}

lca_status lca_tunings_use(const char *path)
{
    static const lca_tuning_store hooks = {load, save};
    lca_lock(&store.lock);
    lca_use_tuning_store(NULL);
    lca_tunings_forget(&store.file);
    lca_status status = path ? make_absolute(path, store.path) : LCA_OK;
    if (path && status == LCA_OK)
        status = check_can_exist(store.path);
    if (path && status == LCA_OK)
        status = lca_tunings_refresh(&store.file);
    if (path && status == LCA_OK)
        lca_use_tuning_store(&hooks);
    else
        store.path[0] = '\0';
    lca_unlock(&store.lock);
    return status;
}
