/* A log as the messages that the compiler's tools print for a kernel. */
#ifndef LCA_FORMATS_LOG_MESSAGES_H
#define LCA_FORMATS_LOG_MESSAGES_H

#include "formats/log/message.h"

typedef struct lca_messages {
    lca_message *items;
    size_t count;
    size_t capacity;
    lca_target commanded; /* The one architecture that the log's commands name; else a cc of 0. */
    size_t orphan_count;  /* Usage messages that follow no kernel's name. */
    size_t first_orphan_line;
} lca_messages;

/* Cuts up the text, which must outlive the messages. The caller frees messages->items. */
lca_status lca_messages_read(lca_text *text, const char *source, lca_messages *messages);

/* Reorders the messages, and gives each entry its frame and usage where they are surely its own. */
void lca_messages_pair(lca_messages *messages);

/* Orders by name, as strcmp() would. */
int lca_message_compare_names(const lca_message *a, const lca_message *b);

#endif
