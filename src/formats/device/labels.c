#include "formats/device/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/decode.h"

enum { MOST_LABELS = 168, MOST_WORDS = 16, LONGEST_WORD = 20 };

/* In these lists '|' parts words, and a space parts the synonyms of one. */
static const char synonyms[] =
    "sm sms mp mps smp smx smm multiprocessor multiprocessors multiproc processor processors "
    "proc procs|thread threads|block blocks|warp|register registers reg regs|core cores|"
    "shared smem shmem|constant const|capability capabilities cap cc|"
    "arch architecture|kernel kernels|engine engines|execution exec|map mapping|opt optin|"
    "unit units|async asynchronous";

static const char optional_words[] =
    "max maximum maximal maxmimum limit|size sizes dim dims dimension dimensions dimention "
    "dimentions|memory mem|device dev gpu gpus|compute computer|revision|total|multi|id|"
    "number num no nr|count amount|rate speed frequency freq|version|"
    "a an the of per in on for each and is are has have with by can need requirement "
    "available allowed resident support supports supported enabled streaming peak "
    "cuda cu cl nv attr attribute prop props property properties info debug using found "
    "bit bits|x 0|y 1|z 2";

static const char unit_words[] =
    "bytes b kb kib kbytes kilobytes mb mib mbytes megabytes gb gib gbytes gigabytes khz mhz ghz";

typedef struct slot {
    const char *text; /* NULL while it is free. */
    size_t length;
    size_t word; /* The slot of the first of its synonyms. */
    bool is_unit;
} slot;

struct lca_labels {
    slot slots[LCA_WORD_SLOTS];
    lca_word_set optional;
    struct {
        lca_word_set words;
        lca_fact_id fact;
    } labels[MOST_LABELS];
    size_t count;
};

static void add_to_set(lca_word_set *set, size_t word)
{
    set->bits[word / 64] |= UINT64_C(1) << word % 64;
}

static bool set_has(const lca_word_set *set, size_t word)
{
    return set->bits[word / 64] >> word % 64 & 1;
}

static bool spells(const slot *known, const char *text, size_t length)
{
    if (known->length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (known->text[i] != lca_to_lower(text[i]))
            return false;
    return true;
}

/* The slot that holds this spelling, or the free one that would. */
static size_t find_slot(const lca_labels *labels, const char *text, size_t length)
{
    size_t at = 0;
    for (size_t i = 0; i < length; i++)
        at = (at * 37 + (unsigned char)lca_to_lower(text[i])) % LCA_WORD_SLOTS;
    while (labels->slots[at].text && !spells(&labels->slots[at], text, length))
        at = (at + 1) % LCA_WORD_SLOTS;
    return at;
}

/* Learns the spelling at *text if it is new, and moves *text to its end. */
static slot *learn(lca_labels *labels, const char **text)
{
    size_t length = strcspn(*text, " |");
    size_t at = find_slot(labels, *text, length);
    if (!labels->slots[at].text)
        labels->slots[at] = (slot){.text = *text, .length = length, .word = at};
    *text += length;
    return &labels->slots[at];
}

static void learn_synonyms(lca_labels *labels, const char *list, bool optional, bool units)
{
    for (const slot *first = NULL; *list; list += *list != '\0') {
        slot *spelling = learn(labels, &list);
        first = first ? first : spelling;
        spelling->word = first->word;
        spelling->is_unit = units;
        if (optional)
            add_to_set(&labels->optional, spelling->word);
        if (*list == '|')
            first = NULL;
    }
}

lca_labels *lca_labels_new(void)
{
    lca_labels *labels = calloc(1, sizeof *labels);
    if (!labels)
        return NULL;
    learn_synonyms(labels, synonyms, false, false);
    learn_synonyms(labels, optional_words, true, false);
    learn_synonyms(labels, unit_words, true, true);
    for (lca_fact_id id = 0; id < LCA_FACTS; id++)
        for (const char *at = lca_facts[id].labels; *at && labels->count < MOST_LABELS;
             at += *at != '\0') {
            labels->labels[labels->count].fact = id;
            add_to_set(&labels->labels[labels->count].words, learn(labels, &at)->word);
            labels->count += *at != ' ';
        }
    return labels;
}

/* The longest known word at `text` that ends where its letters do, or before a capital. */
static const slot *known_word(const lca_labels *labels, const char *text)
{
    const slot *longest = NULL;
    for (size_t length = 1; length <= LONGEST_WORD && lca_is_alnum(text[length - 1]); length++) {
        char next = text[length];
        if (lca_is_lower(next) || (lca_is_digit(next) && lca_is_digit(text[length - 1])))
            continue;
        const slot *found = &labels->slots[find_slot(labels, text, length)];
        longest = found->text ? found : longest;
    }
    return longest;
}

bool lca_phrase_extend(const lca_labels *labels, lca_phrase *phrase)
{
    const char *at = phrase->end + strspn(phrase->end, " \t-_/()[],.#");
    if (strncmp(at, "32-bit", 6) == 0 || strncmp(at, "32 bit", 6) == 0)
        at += 3;
    const slot *found = phrase->word_count < MOST_WORDS ? known_word(labels, at) : NULL;
    if (!found)
        return false;
    add_to_set(&phrase->words, found->word);
    phrase->word_count++;
    phrase->end = at + found->length;
    phrase->ends_optional = set_has(&labels->optional, found->word);
    if (found->is_unit)
        phrase->unit = at;
    return true;
}

static bool matches(const lca_labels *labels, const lca_word_set *words, const lca_word_set *label)
{
    for (size_t i = 0; i < LCA_COUNT(words->bits); i++)
        if ((words->bits[i] & (label->bits[i] | ~labels->optional.bits[i])) != label->bits[i])
            return false;
    return true;
}

lca_fact_id lca_phrase_fact(const lca_labels *labels, const lca_phrase *phrase, lca_fact_id first)
{
    for (size_t i = 0; i < labels->count; i++)
        if (labels->labels[i].fact >= first &&
            matches(labels, &phrase->words, &labels->labels[i].words))
            return labels->labels[i].fact;
    return LCA_FACTS;
}

bool lca_phrase_has(const lca_labels *labels, const lca_phrase *phrase, const char *word)
{
    const slot *found = &labels->slots[find_slot(labels, word, strlen(word))];
    return found->text && set_has(&phrase->words, found->word);
}

int lca_phrase_axis(const lca_labels *labels, const lca_phrase *phrase)
{
    bool x = lca_phrase_has(labels, phrase, "x");
    bool y = lca_phrase_has(labels, phrase, "y");
    bool z = lca_phrase_has(labels, phrase, "z");
    return x + y + z == 1 ? y + 2 * z : LCA_NO_AXIS;
}

bool lca_phrase_is_filler(const lca_labels *labels, const lca_phrase *phrase)
{
    return matches(labels, &phrase->words, &(lca_word_set){{0}});
}
