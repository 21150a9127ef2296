#include "kernels/tally.h"

#include <ctype.h>
#include <string.h>

const char *hpgc_operation_name(hpgc_operation operation)
{
    static const char *const names[] = {"read",  "write",   "arithmetic",
                                        "logic", "compare", "branch"};
    return (size_t)operation < COUNT_OF(names) ? names[operation] : NULL;
}

const char *hpgc_stage_name(hpgc_stage stage)
{
    static const char *const names[] = {"plant", "grow", "augment", "adopt", "merge"};
    return (size_t)stage < COUNT_OF(names) ? names[stage] : NULL;
}

const char *hpgc_kernel_array_name(hpgc_kernel_array array)
{
    static const char *const names[] = {"residual", "excess", "tree",     "parent",
                                        "depth",    "queues", "topology", "fences"};
    return (size_t)array < COUNT_OF(names) ? names[array] : NULL;
}

int64_t hpgc_operations_total(const hpgc_operations *operations)
{
    int64_t sum = 0;
    for (int kind = 0; kind < HPGC_OPERATIONS; kind++)
        sum += operations->of[kind];
    return sum;
}

enum { FREE = -1, NO_ARRAY = -1 };

/* Longer spellings come before those that start them. */
static const struct symbol {
    const char *text;
    int operation;
    bool assigns;
} SYMBOLS[] = {
    {"++", HPGC_ARITHMETIC, true},
    {"--", HPGC_ARITHMETIC, true},
    {"+=", HPGC_ARITHMETIC, true},
    {"-=", HPGC_ARITHMETIC, true},
    {"|=", HPGC_LOGIC, true},
    {"&=", HPGC_LOGIC, true},
    {"==", HPGC_COMPARE},
    {"!=", HPGC_COMPARE},
    {"<=", HPGC_COMPARE},
    {">=", HPGC_COMPARE},
    {"<<", HPGC_LOGIC},
    {">>", HPGC_LOGIC},
    {"<", HPGC_COMPARE},
    {">", HPGC_COMPARE},
    {"=", FREE, true},
    {"+", HPGC_ARITHMETIC},
    {"-", HPGC_ARITHMETIC},
    {"*", HPGC_ARITHMETIC},
    {"/", HPGC_ARITHMETIC},
    {"%", HPGC_ARITHMETIC},
    {"&", HPGC_LOGIC},
    {"|", HPGC_LOGIC},
    {"^", HPGC_LOGIC},
    {"~", HPGC_LOGIC},
    {"!", HPGC_LOGIC},
    {"?", HPGC_BRANCH},
    {"", FREE},
};

static const struct {
    const char *name;
    hpgc_kernel_array array;
} MEMBERS[] = {
    {"excess", HPGC_ARRAY_EXCESS},      {"tree", HPGC_ARRAY_TREE},
    {"parent", HPGC_ARRAY_PARENT},      {"depth", HPGC_ARRAY_DEPTH},
    {"next_active", HPGC_ARRAY_QUEUES}, {"next_orphan", HPGC_ARRAY_QUEUES},
    {"head", HPGC_ARRAY_TOPOLOGY},      {"sister", HPGC_ARRAY_TOPOLOGY},
    {"first_arc", HPGC_ARRAY_TOPOLOGY}, {"fenced", HPGC_ARRAY_FENCES},
    {"parent_node", HPGC_ARRAY_PARENT},
};

static const char *const FREE_WORDS[] = {"true", "false",   "node",      "char",
                                         "lane", "node_id", "stored_arc"};

static const struct symbol *symbol_at(const char *text)
{
    const struct symbol *found = SYMBOLS;
    while (strncmp(text, found->text, strlen(found->text)) != 0)
        found++;
    return found;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static bool word_is(const char *text, const char *word)
{
    return word_length(text) == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

static bool is_free(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(FREE_WORDS); i++)
        if (word_is(word, FREE_WORDS[i]))
            return true;
    return !islower((unsigned char)*word);
}

static int array_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        if (word_is(word, MEMBERS[i].name))
            return (int)MEMBERS[i].array;
    return NO_ARRAY;
}

/* The text after the bracket that matches the one at `text`. */
static const char *past_brackets(const char *text)
{
    int depth = 0;
    do {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        text++;
    } while (depth > 0 && *text);
    return text;
}

/* Counts one use of a variable, which `rest` follows. */
static void count_access(const char *rest, int array, site_cost *cost)
{
    const struct symbol *next = symbol_at(rest + strspn(rest, " "));
    const bool reads = !next->assigns || next->operation != FREE;
    cost->operations.of[HPGC_READ] += reads;
    cost->operations.of[HPGC_WRITE] += next->assigns;
    if (array != NO_ARRAY) {
        cost->reads[array] = (int8_t)(cost->reads[array] + reads);
        cost->writes[array] = (int8_t)(cost->writes[array] + next->assigns);
    }
}

/*
 * Counts the variable or call that starts at `word`, which `prefix` (* or &, or 0) stands before.
 * Returns where to go on: right after the name, so that subscripts are counted in their turn.
 */
static const char *count_word(const char *word, char prefix, site_cost *cost)
{
    const char *after = word + word_length(word), *end = after;
    int array = prefix == '*' ? HPGC_ARRAY_RESIDUAL : NO_ARRAY;
    if (*after == '(')
        after = end = past_brackets(after);
    const bool plain_call = after[-1] == ')' && prefix != '*' && *after != '-';
    while (*end == '[' || *end == '.' || (end[0] == '-' && end[1] == '>')) {
        const char *member = end + 1 + (*end == '-');
        array = *end == '[' ? array : array_named(member);
        end = *end == '[' ? past_brackets(end) : member + word_length(member);
    }
    if (prefix == '&') /* an element's address: its base is read, and the subscript added */
        cost->operations.of[HPGC_ARITHMETIC]++;
    if (!plain_call && !is_free(word))
        count_access(end, prefix == '&' ? NO_ARRAY : array, cost);
    return after;
}

site_cost hpgc_cost_of(const char *text, site_kind kind)
{
    site_cost cost = {0};
    cost.operations.of[HPGC_BRANCH] = kind == CONDITION;
    cost.operations.of[HPGC_WRITE] = kind == INITIAL_VALUE;
    /* clang-format puts spaces round binary operators, so one that touches a name is unary. */
    while (*text) {
        const bool prefixed = (*text == '*' || *text == '&') && word_length(text + 1);
        if (prefixed || word_length(text)) {
            text = count_word(text + prefixed, (char)(prefixed ? *text : 0), &cost);
        } else if (*text == '.' || (text[0] == '-' && text[1] == '>')) {
            text += 1 + (*text == '-');
            text += word_length(text);
        } else {
            const struct symbol *found = symbol_at(text);
            if (found->operation != FREE && text[1] != ')') /* not the star of a cast */
                cost.operations.of[found->operation]++;
            text += *found->text ? strlen(found->text) : 1;
        }
    }
    return cost;
}

void hpgc_tally_drain(tally *counts, const uint8_t widths[HPGC_ARRAYS],
                      hpgc_operations stages[HPGC_STAGES], hpgc_traffic traffic[HPGC_ARRAYS])
{
    for (int stage = 0; stage < HPGC_STAGES; stage++)
        for (int site = 0; site < MAX_SITES; site++) {
            const int64_t hits = (int64_t)counts->hits[stage][site];
            if (!hits)
                continue;
            if (!counts->costed[site])
                counts->cost[site] = hpgc_cost_of(counts->text[site], counts->kind[site]);
            counts->costed[site] = true;
            counts->hits[stage][site] = 0;
            const site_cost *cost = &counts->cost[site];
            for (int kind = 0; kind < HPGC_OPERATIONS; kind++)
                stages[stage].of[kind] += hits * cost->operations.of[kind];
            for (int array = 0; array < HPGC_ARRAYS; array++) {
                traffic[array].bytes_read += hits * cost->reads[array] * widths[array];
                traffic[array].bytes_written += hits * cost->writes[array] * widths[array];
            }
        }
}
