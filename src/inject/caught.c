#include "inject/caught.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/digest.h"

static lca_caught_path path_of(const char *kind, uint64_t number)
{
    const char *folder = getenv(LCA_RUN_FOLDER);
    lca_caught_path path = {""};
    if (folder)
        snprintf(path.text, sizeof path.text, "%s/%s-%" PRIx64, folder, kind, number);
    return path;
}

static lca_caught_path path_of_work(const void *work)
{
    return path_of("work", lca_digest_word((uint64_t)getpid(), (uintptr_t)work));
}

lca_caught_path lca_caught_path_of(uint64_t digest)
{
    return path_of("code", digest);
}

uint64_t lca_cubin_digest(const void *cubin)
{
    if (strncmp(cubin, ELFMAG "\2", SELFMAG + 1) != 0)
        return 0;
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    uint64_t length = lca_most(header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize,
                               header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize);
    /* CuPy takes the last byte for a terminator, and cuts it off. */
    return lca_digest(0, cubin, lca_most(length, 1) - 1);
}

void lca_caught_add(const void *work, const void *ptx, size_t length)
{
    FILE *file = fopen(path_of_work(work).text, "ae");
    if (!file)
        return;
    if (fwrite(ptx, 1, length, file) == length)
        fputc('\0', file);
    fclose(file);
}

void lca_caught_add_file(const void *work, const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : 0;
    if (length > 0)
        lca_caught_add(work, text, (size_t)length);
    free(text);
    if (file)
        fclose(file);
}

void lca_caught_finish(const void *work, uint64_t digest)
{
    lca_caught_path from = path_of_work(work);
    if (!digest || rename(from.text, lca_caught_path_of(digest).text) != 0)
        unlink(from.text);
}
