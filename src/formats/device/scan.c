#include "formats/device/scan.h"

#include <string.h>

#include "base/decode.h"
#include "formats/device/values.h"

enum { LONGEST_KEY = 40 };

typedef enum parting {
    NOT_PARTED,
    BY_SPACE,
    BY_GAP, /* Several spaces, a tab or a row of dots. */
    BY_SIGN
} parting;

/* Moves *at from the end of a label to its value. */
static parting skip_parting(const char **at)
{
    const char *start = *at + strspn(*at, ")]\"'*`");
    const char *end = start + strspn(start, " \t.");
    if (*end == '-' && end[1] == ' ' && end > start) {
        end++;
    } else if (!*end || !strchr(":=|", *end)) {
        *at = end;
        return end - start > 1 || *start == '\t' ? BY_GAP : *start == ' ' ? BY_SPACE : NOT_PARTED;
    }
    *at = end + strspn(end, ":=|> \t*`");
    return BY_SIGN;
}

static bool read_labelled(const lca_labels *labels, const char *label, bool with_names,
                          lca_statement *found);

/* A name with no quotes runs up to the next statement, as in "Tesla T4 major: 7", but keeps a last
 * word such as the "GPU" of a laptop's. */
static size_t bare_name_length(const lca_labels *labels, const char *name)
{
    size_t length = 0;
    for (; length < LCA_LONGEST_NAME && name[length] && !strchr(",;|\t`", name[length]); length++) {
        if (name[length] != ' ')
            continue;
        const char *next = name + length + 1;
        lca_phrase word = {.end = next};
        lca_statement ignored;
        if ((*next == '(' && strncmp(next, "(Pascal)", 8) != 0) || *next == ' ' ||
            strncmp(next, "- ", 2) == 0 || lca_ends_gpu_name(next) ||
            (lca_phrase_extend(labels, &word) && !(word.ends_optional && lca_is_upper(next[1])) &&
             read_labelled(labels, next, false, &ignored)))
            break;
    }
    while (length && strchr(" *-=", name[length - 1]))
        length--;
    return length;
}

static const char *read_name(const lca_labels *labels, const char *at, lca_statement *found)
{
    static const char *const quotes[][2] = {{"\"", "\""},
                                            {"'", "'"},
                                            {"b'", "'"},
                                            {"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                            {"&quot;", "&quot;"}};
    for (size_t i = 0; i < LCA_COUNT(quotes); i++)
        if (strncmp(at, quotes[i][0], strlen(quotes[i][0])) == 0) {
            found->name = at + strlen(quotes[i][0]);
            size_t room = strnlen(found->name, LCA_LONGEST_NAME);
            const char *close = memmem(found->name, room, quotes[i][1], strlen(quotes[i][1]));
            found->name_length = close ? (size_t)(close - found->name) : room;
            return found->name + found->name_length + (close ? strlen(quotes[i][1]) : 0);
        }
    /* JSON's null, PyTorch's "cuda:0" and TensorFlow's "GPU:0" name nothing. */
    lca_statement ignored;
    if (!lca_is_letter(*at) || strncmp(at, "null", 4) == 0 || strncmp(at, "cuda", 4) == 0 ||
        strncmp(at + strspn(at, "XLA_CG"), "PU:", 3) == 0 || strncmp(at, "GPU-", 4) == 0 ||
        read_labelled(labels, at, false, &ignored))
        return NULL;
    found->name = at;
    found->name_length = bare_name_length(labels, at);
    /* A name is no call, such as "DeviceProperties(type=...)". */
    return memchr(at, '(', found->name_length) && memchr(at, '=', found->name_length)
               ? NULL
               : at + found->name_length;
}

/* Reads `fact` from what follows its label. `found` changes only on success. */
static bool read_fact(const lca_labels *labels, lca_fact_id fact, const lca_phrase *label,
                      lca_statement *found)
{
    lca_statement statement = {.fact = fact, .axis = lca_phrase_axis(labels, label)};
    const char *at = label->end;
    parting parted = skip_parting(&at);
    lca_fact_kind kind = lca_facts[fact].kind;
    if (statement.axis != LCA_NO_AXIS && kind != LCA_KIND_SIDES)
        return false;
    if (kind == LCA_KIND_NAME) {
        bool is_plain = parted == BY_GAP && lca_phrase_has(labels, label, "name") &&
                        lca_phrase_has(labels, label, "device");
        statement.end = parted == BY_SIGN || is_plain ? read_name(labels, at, &statement) : NULL;
    } else if (parted > BY_SPACE || (parted == BY_SPACE && kind != LCA_KIND_TEXT)) {
        kind = statement.axis == LCA_NO_AXIS ? kind : LCA_KIND_COUNT;
        statement.end = lca_value_read(kind, at, label->unit, &statement.value);
        if (!statement.end && kind == LCA_KIND_CC &&
            (lca_phrase_has(labels, label, "version") || lca_phrase_has(labels, label, "cc")))
            statement.end = lca_value_read_arch_number(at, &statement.value);
        if (!statement.end && kind == LCA_KIND_CC && lca_phrase_has(labels, label, "cc"))
            statement.end = lca_value_read_sm_number(at, &statement.value);
    }
    statement.is_target = kind == LCA_KIND_CC && lca_is_letter(at[strspn(at, "\"'")]);
    statement.is_aside = parted == BY_SPACE || statement.is_target;
    if (statement.end)
        *found = statement;
    return statement.end;
}

/* A label of one word would match too much if every optional word could join it. */
static bool fits_loose_label(const lca_labels *labels, const lca_phrase *phrase, size_t length,
                             lca_fact_id fact)
{
    static const char *const not_a_count[] = {"memory", "size", "rate", "version", "id"};
    if (fact == LCA_FACT_NAME && lca_phrase_is_filler(labels, phrase))
        return phrase->word_count == 1 ||
               (phrase->word_count == 2 && lca_phrase_has(labels, phrase, "cuda"));
    if (fact != LCA_FACT_SM_COUNT)
        return true;
    /* Only TensorFlow calls an SM a core. */
    if (lca_phrase_has(labels, phrase, "core"))
        return length == strlen("coreCount") && !strncmp(phrase->end - length, "coreCount", length);
    for (size_t i = 0; i < LCA_COUNT(not_a_count); i++)
        if (lca_phrase_has(labels, phrase, not_a_count[i]))
            return false;
    /* "SM: 80" is a count to some and an architecture to others. */
    return length > strlen("SM");
}

/* The longest label that has a value. One label may name several facts, as "Max block size" does:
 * the last whose kind fits the value is taken. */
static bool read_labelled(const lca_labels *labels, const char *label, bool with_names,
                          lca_statement *found)
{
    bool any = false;
    for (lca_phrase phrase = {.end = label}; lca_phrase_extend(labels, &phrase);) {
        const char *value = phrase.end;
        if (skip_parting(&value) == NOT_PARTED)
            continue;
        for (lca_fact_id fact = lca_phrase_fact(labels, &phrase, 0); fact < LCA_FACTS;
             fact = lca_phrase_fact(labels, &phrase, fact + 1))
            if ((with_names || lca_facts[fact].kind != LCA_KIND_NAME) &&
                fits_loose_label(labels, &phrase, (size_t)(phrase.end - label), fact))
                any |= read_fact(labels, fact, &phrase, found);
    }
    return any;
}

static bool read_keyed(const lca_labels *labels, const char *key, lca_statement *found)
{
    lca_phrase label = {.end = key};
    while (label.end - key < LONGEST_KEY && (lca_is_alnum(*label.end) || *label.end == '_'))
        label.end++;
    const char *value = label.end;
    if (skip_parting(&value) != BY_SIGN)
        return false;
    lca_fact_id fact = lca_fact_find(key, (size_t)(label.end - key));
    if (fact == LCA_FACTS || !read_fact(labels, fact, &label, found))
        return false;
    found->by_key = true;
    found->in_json = *label.end == '"';
    return true;
}

/* "Device 0", "CUDA Device #0", "Device Number: 0" or "... for device 0", then perhaps a name. */
static bool read_heading(const lca_labels *labels, const char *word, lca_statement *found)
{
    lca_phrase phrase = {.end = word};
    const char *at = NULL;
    do {
        if (!lca_phrase_extend(labels, &phrase) || !lca_phrase_is_filler(labels, &phrase) ||
            phrase.word_count > 3)
            return false;
        at = phrase.end + strspn(phrase.end, " \t:=#[(");
    } while (!lca_is_digit(*at));
    lca_statement heading = {.fact = LCA_FACTS, .axis = LCA_NO_AXIS, .is_heading = true};
    if (strspn(at, "0123456789") > 3) /* A bus id. */
        return false;
    heading.index = lca_read_digits(&at);
    bool is_amount = lca_phrase_has(labels, &phrase, "count") || phrase.end[-1] == 's' ||
                     lca_phrase_has(labels, &phrase, "memory") ||
                     lca_phrase_has(labels, &phrase, "max");
    bool is_whole = !lca_is_letter(*at) && !(*at == '.' && lca_is_digit(at[1]));
    if (!lca_phrase_has(labels, &phrase, "device") || is_amount || !is_whole ||
        heading.index > LCA_LAST_INDEX)
        return false;
    heading.end = at;
    at += *at == ']' || *at == ')';
    const char *quoted = lca_skip_blanks(at);
    if (*quoted == '"' || skip_parting(&at) == BY_SIGN) {
        const char *end = read_name(labels, *quoted == '"' ? quoted : at, &heading);
        heading.fact = end ? LCA_FACT_NAME : LCA_FACTS;
        heading.end = end ? end : heading.end;
    }
    *found = heading;
    return true;
}

/* A count before its label: "( 3) Multiprocessors", "14 (MP)" or "2 copy engine(s)". */
static bool read_counted(const lca_scanner *scanner, const char *number, lca_statement *found)
{
    const lca_labels *labels = scanner->labels;
    const char *before = number;
    while (before > scanner->line && before[-1] == ' ')
        before--;
    bool is_bracketed = before > scanner->line && before[-1] == '(';
    if (!is_bracketed && number > scanner->line && number[-1] != ' ' && number[-1] != '\t')
        return false;
    lca_statement counted = {.fact = LCA_FACTS, .axis = LCA_NO_AXIS, .is_aside = true};
    counted.value.numbers[0] = lca_read_digits(&number);
    number += is_bracketed && *number == ')';
    if (*number != ' ' || !lca_is_letter(number[number[1] == '(' ? 2 : 1]))
        return false;
    lca_phrase phrase = {.end = number};
    while (counted.fact != LCA_FACT_SM_COUNT && counted.fact != LCA_FACT_CORES_PER_SM &&
           counted.fact != LCA_FACT_COPY_ENGINES) {
        if (phrase.word_count == 4 || !lca_phrase_extend(labels, &phrase))
            return false;
        counted.fact = lca_phrase_fact(labels, &phrase, LCA_FACT_COPY_ENGINES);
    }
    counted.end = phrase.end;
    /* The number may only count a list or a process, as in "(2) Multiprocessors: 28". */
    lca_statement labelled;
    bool goes_on = *phrase.end == ' ' && lca_is_letter(phrase.end[1]) &&
                   !(lca_phrase_extend(labels, &phrase) && phrase.ends_optional);
    if (goes_on || (counted.fact != LCA_FACT_CORES_PER_SM &&
                    read_labelled(labels, number + 1, false, &labelled)))
        return false;
    *found = counted;
    return true;
}

/* Values with no label of their own: the second of "8.0 / 8.0", and "< Default (...) >". */
static bool read_unlabelled(const lca_scanner *scanner, const char *at, lca_statement *found)
{
    lca_statement statement = {.axis = LCA_NO_AXIS};
    if (*at == '/' && scanner->previous == LCA_FACT_DRIVER)
        statement.fact = LCA_FACT_RUNTIME;
    else if (*at == '<' && at[1] == ' ' && lca_is_upper(at[2]))
        statement.fact = LCA_FACT_COMPUTE_MODE;
    else
        return false;
    statement.end = lca_value_read(lca_facts[statement.fact].kind, lca_skip_blanks(at + 1), NULL,
                                   &statement.value);
    if (statement.end)
        *found = statement;
    return statement.end;
}

/* Moves *at past a word, and says whether the word after it belongs to the same phrase. Only a
 * phrase's first word starts a label, lest "Static shared memory per block" pass for a limit.
 * A word with a digit ends a phrase, as does one in lower case before a capital: both are how a
 * log's prefix ends. */
static bool skip_word(const lca_labels *labels, const char **at)
{
    lca_phrase word = {.end = *at};
    bool has_digit = false;
    bool is_lower = lca_is_lower(**at);
    bool is_optional = lca_phrase_extend(labels, &word) && word.ends_optional;
    for (; lca_is_alnum(**at); ++*at)
        has_digit |= lca_is_digit(**at);
    const char *next = *at;
    if (*next == '/' || *next == '_' || *next == '-')
        next++;
    else if (*next == ' ')
        next += strncmp(next, " / ", 3) == 0 ? 3 : 1 + (next[1] == '(');
    bool starts_sentence = **at == ' ' && next == *at + 1 && is_lower && lca_is_upper(*next) &&
                           !(is_optional && word.end == *at);
    return next > *at && lca_is_letter(*next) && !has_digit && !starts_sentence;
}

static bool read_at(const lca_scanner *scanner, const char *at, bool in_phrase,
                    lca_statement *found)
{
    const lca_labels *labels = scanner->labels;
    if (lca_listing_read(scanner->listing, scanner->line, at, found))
        return true;
    if (lca_is_digit(*at))
        return read_counted(scanner, at, found);
    if (!lca_is_letter(*at))
        return read_unlabelled(scanner, at, found);
    if (in_phrase)
        return at - scanner->line >= 4 && strncmp(at - 4, "for ", 4) == 0 &&
               read_heading(labels, at, found);
    return read_keyed(labels, at, found) || read_heading(labels, at, found) ||
           read_labelled(labels, at, true, found);
}

bool lca_scan(lca_scanner *scanner, lca_statement *statement)
{
    bool in_phrase = false;
    for (const char *at = scanner->at; *at;) {
        if (read_at(scanner, at, in_phrase, statement)) {
            scanner->at = statement->end;
            scanner->previous = statement->fact;
            return true;
        }
        if (lca_is_alnum(*at))
            in_phrase = skip_word(scanner->labels, &at);
        else
            at++;
    }
    return false;
}
