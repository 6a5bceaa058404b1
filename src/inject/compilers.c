/* lcadvise-audit.so: catches PTX as it passes through NVRTC and nvJitLink, since CuPy and Numba
 * give the driver only the cubin. They find those libraries' functions with dlsym(), which only the
 * loader's auditing interface, rtld-audit(7), can redirect. This runs beside a C library of its
 * own, and shares nothing with the program. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inject/caught.h"

#define EXPORTED __attribute__((visibility("default")))

enum { INPUT_PTX = 2, MOST_TWINS = 64, MOST_OPTIONS = 64 };

/* Only the first copy of each library is watched. */
static struct link_map *nvrtc;
static struct link_map *linker;

/* These stand in for the program's calls. Each is set as the program binds it. */
static struct {
    int (*GetCUBIN)(void *program, char *cubin);
    int (*Create)(void **link, uint32_t count, const char **options);
    int (*AddData)(void *link, int kind, const void *bytes, size_t length, const char *name);
    int (*AddFile)(void *link, int kind, const char *path);
    int (*GetLinkedCubin)(void *link, void *cubin);
    int (*Destroy)(void **link);
    /* These are only called. */
    int (*Complete)(void *link);
} real;

/* Adds the PTX that `getter` and its ...Size twin give for `from`, if they give any. */
static void catch_ptx(struct link_map *library, const char *getter, void *from, const void *link)
{
    char name[64];
    snprintf(name, sizeof name, "%sSize", getter);
    int (*get_size)(void *, size_t *) = (int (*)(void *, size_t *))dlsym(library, name);
    int (*get)(void *, char *) = (int (*)(void *, char *))dlsym(library, getter);
    size_t size = 0;
    char *ptx = get && get_size && get_size(from, &size) == 0 ? malloc(size + 1) : NULL;
    if (ptx && get(from, ptx) == 0)
        lca_caught_add(link, ptx, size);
    free(ptx);
}

static int GetCUBIN(void *program, char *cubin)
{
    int error = real.GetCUBIN(program, cubin);
    int (*get_size)(void *, size_t *) =
        (int (*)(void *, size_t *))dlsym(nvrtc, "nvrtcGetCUBINSize");
    size_t size = 0;
    if (!error && get_size(program, &size) == 0 && size) {
        catch_ptx(nvrtc, "nvrtcGetPTX", program, program);
        lca_caught_finish(program, lca_cubin_digest(cubin));
    }
    return error;
}

/* ---- Link-time optimisation takes in no PTX, and gives out PTX or a cubin but not both. So each
 * such link has a twin, which gets the same inputs and is asked for PTX. ---- */

static struct twin {
    void *link;
    void *twin;
} twins[MOST_TWINS];
static pthread_mutex_t twins_lock = PTHREAD_MUTEX_INITIALIZER;

/* Finds the place of `link`, or a free one for NULL, and gives it to `owner`. */
static struct twin *find_twin(const void *link, void *owner)
{
    struct twin *found = NULL;
    pthread_mutex_lock(&twins_lock);
    for (size_t i = 0; i < MOST_TWINS && !found; i++)
        found = twins[i].link == link ? &twins[i] : NULL;
    if (found)
        found->link = owner;
    pthread_mutex_unlock(&twins_lock);
    return found;
}

static void *twin_of(void *link)
{
    const struct twin *found = find_twin(link, link);
    return found ? found->twin : NULL;
}

static int Create(void **link, uint32_t count, const char **options)
{
    int error = real.Create(link, count, options);
    const char *more[MOST_OPTIONS + 1] = {"-ptx"};
    bool wants_twin = false;
    for (uint32_t i = 0; !error && count <= MOST_OPTIONS && i < count; i++) {
        more[i + 1] = options[i];
        wants_twin |= strncmp(options[i], "-lto", strlen("-lto")) == 0;
    }
    struct twin *place = wants_twin ? find_twin(NULL, *link) : NULL;
    if (place && real.Create(&place->twin, count + 1, more) != 0)
        place->twin = NULL;
    return error;
}

static int AddData(void *link, int kind, const void *bytes, size_t length, const char *name)
{
    int error = real.AddData(link, kind, bytes, length, name);
    if (!error && kind == INPUT_PTX)
        lca_caught_add(link, bytes, length);
    else if (!error && twin_of(link))
        real.AddData(twin_of(link), kind, bytes, length, name);
    return error;
}

static int AddFile(void *link, int kind, const char *source)
{
    int error = real.AddFile(link, kind, source);
    if (!error && kind == INPUT_PTX)
        lca_caught_add_file(link, source);
    else if (!error && twin_of(link))
        real.AddFile(twin_of(link), kind, source);
    return error;
}

static int GetLinkedCubin(void *link, void *cubin)
{
    int error = real.GetLinkedCubin(link, cubin);
    void *twin = error ? NULL : twin_of(link);
    if (twin && real.Complete && real.Complete(twin) == 0)
        catch_ptx(linker, "nvJitLinkGetLinkedPtx", twin, link);
    if (!error)
        lca_caught_finish(link, lca_cubin_digest(cubin));
    return error;
}

static int Destroy(void **link)
{
    struct twin *place = link && *link ? find_twin(*link, *link) : NULL;
    if (place && place->twin)
        real.Destroy(&place->twin);
    if (place)
        find_twin(*link, NULL);
    if (link)
        lca_caught_finish(*link, 0);
    return real.Destroy(link);
}

/* ---- The loader's calls ---- */

/* Before version 2, of glibc 2.35, any auditor slowed every call between libraries. */
EXPORTED unsigned la_version(unsigned version)
{
    return version >= 2 ? 2 : 0;
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    struct link_map **watched = strstr(map->l_name, "libnvrtc.so")       ? &nvrtc
                                : strstr(map->l_name, "libnvJitLink.so") ? &linker
                                                                         : NULL;
    if (!watched || *watched)
        return LA_FLG_BINDFROM;
    *watched = map;
    return LA_FLG_BINDTO;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    if (*cookie == (uintptr_t)nvrtc)
        nvrtc = NULL;
    if (*cookie == (uintptr_t)linker)
        linker = NULL;
    return 0;
}

/* nvJitLink also exports each function as __nvJitLinkCreate_13_0 and the like. */
static bool is_named(const char *name, const char *wanted)
{
    name += strspn(name, "_");
    size_t length = strlen(wanted);
    return strncmp(name, wanted, length) == 0 && (!name[length] || name[length] == '_');
}

EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *user,
                                uintptr_t *definer, unsigned *flags, const char *name)
{
    (void)index, (void)user, (void)flags;
    static const struct {
        const char *name;
        void *real;
        void *ours;
    } hooks[] = {{"nvrtcGetCUBIN", &real.GetCUBIN, (void *)GetCUBIN},
                 {"nvJitLinkCreate", &real.Create, (void *)Create},
                 {"nvJitLinkAddData", &real.AddData, (void *)AddData},
                 {"nvJitLinkAddFile", &real.AddFile, (void *)AddFile},
                 {"nvJitLinkGetLinkedCubin", &real.GetLinkedCubin, (void *)GetLinkedCubin},
                 {"nvJitLinkDestroy", &real.Destroy, (void *)Destroy},
                 {"nvJitLinkComplete", &real.Complete, NULL}};
    bool is_watched = *definer == (uintptr_t)nvrtc || *definer == (uintptr_t)linker;
    for (size_t i = 0; is_watched && i < sizeof hooks / sizeof hooks[0]; i++)
        if (is_named(name, hooks[i].name)) {
            memcpy(hooks[i].real, &symbol->st_value, sizeof symbol->st_value);
            return hooks[i].ours ? (uintptr_t)hooks[i].ours : symbol->st_value;
        }
    return symbol->st_value;
}
