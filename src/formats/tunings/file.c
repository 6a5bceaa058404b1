#include "formats/tunings/file.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/identity.h"

enum {
    /* A process that is stopped while it holds the lock must not hold up the others for good. */
    PATIENCE_SECONDS = 10,
    /* The file is written anew once it lists one entry too many for every so many that count. */
    ENTRIES_PER_SURPLUS = 16
};

void lca_tunings_forget(lca_tunings_file *file)
{
    lca_tunings_free(&file->tunings);
    lca_text_free(&file->start);
    file->identity = (struct stat){0};
}

/* ---- Reading ---- */

/* Only what follows a start that has not changed is parsed. */
static lca_status take_in(lca_tunings_file *file, const char *bytes, size_t length)
{
    size_t known = file->start.length;
    size_t end = lca_tunings_end(bytes, length);
    lca_status status = LCA_OK;
    if (!known || end < known || memcmp(bytes, file->start.bytes, known) != 0 ||
        lca_tunings_read_end(bytes + known, length - known, &file->tunings) != LCA_OK) {
        known = 0;
        lca_tunings_forget(file);
        status = lca_tunings_read(bytes, length, file->path, &file->tunings);
    }
    lca_text_append(&file->start, bytes + known, end - known);
    return status == LCA_OK ? lca_text_status(&file->start) : status;
}

static lca_status read_changes(lca_tunings_file *file)
{
    struct stat now = {0};
    bool exists = stat(file->path, &now) == 0;
    if (exists && lca_is_same_file(&now, &file->identity))
        return LCA_OK;
    lca_file found = {0};
    lca_status status =
        exists && !S_ISREG(now.st_mode)
            ? LCA_FAIL(LCA_ERR_SYSTEM, "%s: not a regular file; name a file to keep tunings in",
                       file->path)
            : lca_file_read(file->path, LCA_LARGEST_TUNINGS, &found);
    /* A large file is mapped, and would change under the parser as others add to it. */
    lca_text text = {0};
    lca_text_append(&text, found.length ? found.bytes : "", found.length);
    lca_file_close(&found);
    if (status == LCA_OK || status == LCA_ERR_NOT_FOUND)
        status = lca_text_status(&text);
    if (status == LCA_OK)
        status = take_in(file, lca_text_string(&text), text.length);
    lca_text_free(&text);
    file->identity = now;
    if (status != LCA_OK)
        lca_tunings_forget(file);
    return status;
}

lca_status lca_tunings_refresh(lca_tunings_file *file)
{
    lca_status status = read_changes(file);
    if (status != LCA_ERR_INPUT)
        return status;
    /* Another process may have been in the middle of a save. */
    lca_file_lock lock;
    lca_file_lock_take(file->path, PATIENCE_SECONDS, &lock);
    status = read_changes(file);
    lca_file_lock_release(&lock);
    return status;
}

/* ---- Saving, with the lock held ---- */

static lca_status write_anew(lca_tunings_file *file)
{
    lca_text text = {0};
    lca_status status = lca_tunings_write(&file->tunings, &text);
    if (status == LCA_OK)
        status = lca_file_replace(file->path, text.bytes, text.length);
    if (status != LCA_OK) {
        lca_text_free(&text);
        return status;
    }
    lca_text_free(&file->start);
    text.length = lca_tunings_end(text.bytes, text.length);
    file->start = text;
    /* The new file is not locked, so another process may already have added to it. */
    file->identity = (struct stat){0};
    return LCA_OK;
}

/* The file first grows by blanks, so that a full disk leaves it whole. It always grows, since a
 * change of its time alone may be too small for others to see. */
static lca_status replace_end(lca_tunings_file *file, const lca_file_lock *lock, lca_text *end)
{
    size_t start = file->start.length;
    size_t old_length = (size_t)file->identity.st_size;
    if (start + end->length <= old_length)
        lca_text_add(end, "%*s", (int)(old_length + 1 - start - end->length), "");
    lca_text blanks = {0};
    lca_text_add(&blanks, "%*s", (int)(start + end->length - old_length), "");
    lca_status status = end->failed || blanks.failed
                            ? LCA_FAIL_MEMORY()
                            : lca_file_write_at(lock, old_length, blanks.bytes, blanks.length);
    lca_text_free(&blanks);
    if (status == LCA_OK)
        status = lca_file_write_at(lock, start, end->bytes, end->length);
    if (status != LCA_OK)
        return status;
    fstat(lock->descriptor, &file->identity);
    lca_text_append(&file->start, end->bytes, lca_tunings_end(end->bytes, end->length));
    return lca_text_status(&file->start);
}

static bool can_grow(const lca_tunings_file *file, size_t bytes)
{
    size_t kept = lca_least(json_object_size(file->tunings.by_key), LCA_MOST_TUNINGS);
    return file->start.length && (file->tunings.listed - kept) * ENTRIES_PER_SURPLUS <= kept &&
           (size_t)file->identity.st_size + bytes <= LCA_LARGEST_TUNINGS;
}

static lca_status add(lca_tunings_file *file, const lca_file_lock *lock, json_t *entry)
{
    lca_text end = {0};
    lca_status status = lca_tunings_put(&file->tunings, entry);
    if (status == LCA_OK)
        status = lca_tunings_write_end(entry, &end);
    if (status == LCA_OK)
        status = can_grow(file, end.length) ? replace_end(file, lock, &end) : write_anew(file);
    lca_text_free(&end);
    /* After any other failure the entry stays in memory, where it does no harm. To forget it would
     * mean reading the whole file again for each tuning while the disk is full. */
    if (status == LCA_ERR_MEMORY)
        lca_tunings_forget(file);
    return status;
}

lca_status lca_tunings_save(lca_tunings_file *file, json_t *entry)
{
    lca_file_lock lock;
    read_changes(file); /* A long read is better done while others can go on. */
    lca_status status = lca_file_lock_take(file->path, PATIENCE_SECONDS, &lock);
    if (status == LCA_OK && !lock.is_held)
        status = LCA_FAIL(LCA_ERR_SYSTEM, "%s: cannot write it: it is read-only", file->path);
    if (status == LCA_OK)
        status = read_changes(file);
    if (status == LCA_OK)
        status = add(file, &lock, entry);
    lca_file_lock_release(&lock);
    return status;
}
