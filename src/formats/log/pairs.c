/* Giving each kernel the figures that follow its name, when several processes may share the log.
 *
 * Messages are first parted into streams by tool and by prefix, since "1>" or "0:" names a writer.
 * In one stream, figures belong to a name only if no other name is waiting for its own.
 */
#include "formats/log/messages.h"

#include <stdlib.h>
#include <string.h>

/* How far back a properties message looks for its entry, which bounds the time. */
enum { MOST_BETWEEN = 1024, NEARBY_LINES = 3 };

typedef struct stream {
    lca_message *first;
    lca_message *end;
} stream;

/* nvlink's target tells its processes apart. */
static uint64_t writer_of(const lca_message *message)
{
    uint64_t cc = message->tool == LCA_NVLINK ? message->target.cc % 1024 : 0;
    return (uint64_t)message->prefix << 32 | cc << 2 | message->tool;
}

static int compare_writers(const void *left, const void *right)
{
    const lca_message *a = left;
    const lca_message *b = right;
    if (writer_of(a) != writer_of(b))
        return writer_of(a) < writer_of(b) ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_by_writer(lca_messages *messages)
{
    for (size_t i = 1; i < messages->count; i++)
        if (compare_writers(&messages->items[i - 1], &messages->items[i]) > 0) {
            qsort(messages->items, messages->count, sizeof *messages->items, compare_writers);
            return;
        }
}

/* A prefix that first shows in the middle of a kernel's lines is a counter, and names no writer. */
static bool prefixes_are_counters(const lca_messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        if (messages->items[i].continues &&
            (i == 0 || writer_of(&messages->items[i - 1]) != writer_of(&messages->items[i])))
            return true;
    return false;
}

/* Links properties to the entry of their name among those since `unsettled`. If two entries have
 * that name, as with one kernel for two architectures, neither gets them. */
static void link_properties(lca_message *unsettled, lca_message *properties)
{
    if (properties - unsettled > MOST_BETWEEN)
        unsettled = properties - MOST_BETWEEN;
    lca_message *owner = NULL;
    size_t owners = 0;
    for (lca_message *entry = unsettled; entry < properties; entry++)
        if (entry->kind == LCA_MESSAGE_ENTRY && !entry->properties &&
            entry->name_length == properties->name_length &&
            lca_message_compare_names(entry, properties) == 0) {
            owner = entry;
            owners++;
        }
    if (owners == 1) {
        owner->properties = properties;
        properties->entry = owner;
    }
}

/* A paste may start after the entry line. Device functions have no usage, so this is a kernel. */
static bool starts_kernel(const lca_message *properties, stream all)
{
    const lca_message *next = properties + 1;
    next += next < all.end && next->kind == LCA_MESSAGE_FRAME;
    return next < all.end && next->kind == LCA_MESSAGE_USAGE &&
           next->line - properties->line <= (size_t)(next - properties);
}

/* Returns whether the stream has any properties. */
static bool link_all_properties(stream all)
{
    bool any = false;
    size_t open_entries = 0;
    lca_message *unsettled = all.first;
    for (lca_message *message = all.first; message < all.end; message++) {
        any |= message->kind == LCA_MESSAGE_PROPERTIES;
        if (message->kind == LCA_MESSAGE_PROPERTIES && open_entries) {
            link_properties(unsettled, message);
        } else if (message->kind == LCA_MESSAGE_PROPERTIES && starts_kernel(message, all)) {
            message->entry = message->properties = message;
            open_entries++;
        } else if (message->kind == LCA_MESSAGE_ENTRY) {
            unsettled = open_entries++ ? unsettled : message;
        } else if (message->kind == LCA_MESSAGE_USAGE && open_entries) {
            open_entries--;
        }
    }
    return any;
}

static bool same_figures(const lca_message *a, const lca_message *b)
{
    return memcmp(&a->figures, &b->figures, offsetof(lca_figures, constant_bytes)) == 0 &&
           a->is_cut == b->is_cut && a->is_function == b->is_function;
}

/* NULL figures say that the waiting message's own cannot be told. */
static void give(lca_message *waiting, lca_message_kind kind, const lca_message *figures)
{
    lca_message *entry = waiting->kind == LCA_MESSAGE_ENTRY ? waiting : waiting->entry;
    if (!entry)
        return;
    if (kind == LCA_MESSAGE_USAGE)
        entry->usage = figures;
    else
        entry->frame = figures;
    entry->is_tangled |= !figures;
}

/* As many figures as names came, in some order. That does not matter if all are the same. */
static void settle(stream part, lca_message_kind kind)
{
    const lca_message *figures = part.end - 1;
    for (const lca_message *other = part.first; figures && other < part.end; other++)
        if (other->kind == kind && !same_figures(other, figures))
            figures = NULL;
    for (lca_message *message = part.first; message < part.end; message++)
        if (message->awaits)
            give(message, kind, figures);
}

/* Some figures never came. If all that did directly follow a name, one writer lost some lines.
 * The last pair stays in doubt, since the log may have been cut before its true figures. */
static void settle_unfinished(stream part, lca_message_kind kind)
{
    bool has_one_writer = true;
    bool is_due = false;
    const lca_message *last_figures = NULL;
    for (const lca_message *message = part.first; message < part.end; message++) {
        if (message->kind == kind) {
            has_one_writer &= is_due;
            last_figures = message;
        }
        is_due = message->awaits || (is_due && message->kind != kind);
    }
    lca_message *waiting = NULL;
    for (lca_message *message = part.first; last_figures && message < part.end; message++)
        if (message->awaits && !has_one_writer)
            give(message, kind, NULL);
        else if (message->awaits)
            waiting = message;
        else if (message->kind == kind && has_one_writer && waiting)
            give(waiting, kind, message == last_figures ? NULL : message);
}

/* Pairs the messages of `kind` with those that await them. */
static void pair(stream all, lca_message_kind kind, lca_messages *messages)
{
    size_t waiting = 0;
    stream part = {all.first, all.first};
    for (lca_message *message = all.first; message < all.end; message++) {
        if (message->awaits && !waiting++)
            part.first = message;
        if (message->kind != kind)
            continue;
        if (waiting && !--waiting) {
            part.end = message + 1;
            settle(part, kind);
        } else if (!waiting) {
            /* Figures with no name, so close to the last, may be the ones that belonged there. */
            if (part.end > part.first && message->line - part.end[-1].line <= NEARBY_LINES) {
                settle((stream){part.first, message + 1}, kind);
                part.end = part.first;
            }
            if (kind == LCA_MESSAGE_USAGE && !messages->orphan_count++)
                messages->first_orphan_line = message->line;
        }
    }
    if (waiting)
        settle_unfinished((stream){part.first, all.end}, kind);
}

static void pair_stream(stream all, lca_messages *messages)
{
    bool has_properties = link_all_properties(all);
    lca_message_kind framed = has_properties ? LCA_MESSAGE_PROPERTIES : LCA_MESSAGE_ENTRY;
    for (lca_message *message = all.first; message < all.end; message++)
        message->awaits = message->kind == framed;
    pair(all, LCA_MESSAGE_FRAME, messages);

    /* A kernel's usage never comes before its properties, which undoes many a tangle. */
    for (lca_message *message = all.first; message < all.end; message++)
        message->awaits =
            message->entry || (message->kind == LCA_MESSAGE_ENTRY && !message->properties);
    pair(all, LCA_MESSAGE_USAGE, messages);
}

void lca_messages_pair(lca_messages *messages)
{
    sort_by_writer(messages);
    if (prefixes_are_counters(messages)) {
        for (size_t i = 0; i < messages->count; i++)
            messages->items[i].prefix = 0;
        sort_by_writer(messages);
    }
    for (size_t first = 0, end = 0; first < messages->count; first = end) {
        while (end < messages->count &&
               writer_of(&messages->items[end]) == writer_of(&messages->items[first]))
            end++;
        pair_stream((stream){messages->items + first, messages->items + end}, messages);
    }
}
