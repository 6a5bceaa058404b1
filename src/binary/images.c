#include "binary/images.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

lca_status lca_images_add(lca_images *images, const lca_image *image)
{
    if (LCA_GROW(images->items, images->count, images->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    char *unit = image->unit ? strndup(image->unit, PATH_MAX) : NULL;
    if (image->unit && !unit)
        return LCA_FAIL_MEMORY();
    images->items[images->count] = *image;
    images->items[images->count++].unit = unit;
    return LCA_OK;
}

void lca_images_add_unread(lca_images *images, const lca_image *model, const char *form)
{
    if (images->unread_count++)
        return;
    images->unread_form = form;
    snprintf(images->unread_unit, sizeof images->unread_unit, "%s", model->unit ? model->unit : "");
}

void lca_images_free(lca_images *images)
{
    for (size_t i = 0; i < images->count; i++)
        free((char *)images->items[i].unit);
    free(images->items);
    *images = (lca_images){0};
}
