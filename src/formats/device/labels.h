/* Matching the labels of a dump to facts.
 *
 * A label is a set of words, so their order, case and punctuation do not count, and each word has
 * synonyms: "Max threads/MP" and "maxThreadsPerMultiProcessor" are both {max, thread, sm}. Text
 * matches a label of the fact table if it has all the label's words, and its others are optional
 * ones such as "total", "of" or a unit.
 */
#ifndef LCA_FORMATS_DEVICE_LABELS_H
#define LCA_FORMATS_DEVICE_LABELS_H

#include "formats/device/facts.h"

enum { LCA_WORD_SLOTS = 512, LCA_NO_AXIS = -1 };

typedef struct lca_labels lca_labels;

/* NULL if memory runs out. Release it with free(). */
lca_labels *lca_labels_new(void);

typedef struct lca_word_set {
    uint64_t bits[LCA_WORD_SLOTS / 64];
} lca_word_set;

/* Words read so far. It starts as {.end = text}. */
typedef struct lca_phrase {
    const char *end;
    lca_word_set words;
    size_t word_count;
    bool ends_optional; /* Its last word is an optional one. */
    const char *unit;   /* Where it names one, as "Clock rate (KHz)" does; or NULL. */
} lca_phrase;

/* Adds the next word. False, with the phrase as it was, if no label could go on so. */
bool lca_phrase_extend(const lca_labels *labels, lca_phrase *phrase);

/* The first fact from `first` on that the phrase names; LCA_FACTS if there is none. */
lca_fact_id lca_phrase_fact(const lca_labels *labels, const lca_phrase *phrase, lca_fact_id first);

/* 0 to 2 if the phrase names one axis alone, as "maxGridSize[1]" does; otherwise LCA_NO_AXIS. */
int lca_phrase_axis(const lca_labels *labels, const lca_phrase *phrase);

/* Whether the phrase has `word`, given in lower case, or a synonym of it. */
bool lca_phrase_has(const lca_labels *labels, const lca_phrase *phrase, const char *word);

/* Whether all its words are optional ones. */
bool lca_phrase_is_filler(const lca_labels *labels, const lca_phrase *phrase);

#endif
