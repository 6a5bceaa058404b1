/* What the readers of PTX ask of a system. The page has one thread, and only text is pasted. */
#include "base/os.h"
#include "binary/images.h"

void lca_lock(lca_mutex *mutex)
{
    (void)mutex;
}

void lca_unlock(lca_mutex *mutex)
{
    (void)mutex;
}

lca_status lca_image_unpack(const lca_image *image, const char *source_name, lca_unpacker *unpacker,
                            const char **bytes, size_t *length)
{
    (void)source_name, (void)unpacker;
    *bytes = image->packed;
    *length = image->packed_length;
    return LCA_OK;
}

void lca_unpacker_free(lca_unpacker *unpacker)
{
    (void)unpacker;
}
