/*
 * The format of the UAI inference competitions. White space separates: MARKOV or BAYES; the count
 * of variables and each one's count of values; the count of factors and each one's size and
 * variables; then each factor's count of entries and those, with its last variable changing
 * fastest. Entries are potentials, whose costs are minus their logarithms. Values that a variable
 * lacks cost infinity.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/model_files.h"
#include "runtime/number.h"
#include "runtime/status.h"

typedef struct factor {
    int64_t size, variables[2];
} factor;

typedef struct reader {
    model_files *out;
    const char *at, *end;
    int64_t line;
    char word[64];
    int64_t variables, factor_count, labels;
    int64_t *values; /* the count for each variable */
    factor *factors;
} reader;

static bool at_line_end(const reader *self)
{
    return *self->at == '\n' ||
           (*self->at == '\r' && (self->at + 1 == self->end || self->at[1] != '\n'));
}

static hpgc_status next_word(reader *self, const char *wanted)
{
    for (; self->at < self->end && isspace((unsigned char)*self->at); self->at++)
        self->line += at_line_end(self);
    size_t length = 0;
    for (; self->at < self->end && !isspace((unsigned char)*self->at); self->at++)
        if (length < sizeof self->word - 1)
            self->word[length++] = isprint((unsigned char)*self->at) ? *self->at : '?';
        else
            self->word[length - 1] = '?';
    self->word[length] = '\0';
    return length ? HPGC_OK : FAIL(HPGC_INVALID, "the file ends where %s should be", wanted);
}

static hpgc_status read_integer(reader *self, const char *wanted, int64_t least, int64_t most,
                                int64_t *value)
{
    char *end;
    TRY(next_word(self, wanted));
    *value = strtoll(self->word, &end, 10);
    if (*end || *value < least || *value > most)
        return FAIL(HPGC_INVALID, "expected %s, from %" PRId64 " to %" PRId64 ", but found '%s'",
                    wanted, least, most, self->word);
    return HPGC_OK;
}

static hpgc_status read_scopes(reader *self)
{
    memory *account = &self->out->account;
    const int64_t most = self->end - self->at; /* each takes some of the file */
    TRY(next_word(self, "MARKOV"));
    if (strcasecmp(self->word, "markov") != 0 && strcasecmp(self->word, "bayes") != 0)
        return FAIL(HPGC_INVALID, "expected a UAI file's MARKOV or BAYES, but found '%s'",
                    self->word);
    TRY(read_integer(self, "the count of variables", 1, most, &self->variables));
    TRY(ALLOCATE(account, self->variables, self->values));
    for (int64_t v = 0; v < self->variables; v++) {
        TRY(read_integer(self, "a variable's count of values", 1, HPGC_MAX_LABELS,
                         &self->values[v]));
        self->labels = greater(self->labels, self->values[v]);
    }
    TRY(read_integer(self, "the count of factors", 0, most, &self->factor_count));
    TRY(ALLOCATE(account, self->factor_count, self->factors));
    for (factor *one = self->factors; one < self->factors + self->factor_count; one++) {
        TRY(read_integer(self, "a pairwise model's factor size", 0, 2, &one->size));
        for (int i = 0; i < one->size; i++)
            TRY(read_integer(self, "a factor's variable", 0, self->variables - 1,
                             &one->variables[i]));
        if (one->size == 2 && one->variables[0] == one->variables[1])
            return FAIL(HPGC_INVALID, "a factor names variable %" PRId64 " twice",
                        one->variables[0]);
        self->out->model.edges += one->size == 2;
    }
    return HPGC_OK;
}

/* Adds a table of `rows` by `columns` to one whose rows are `labels` long. */
static hpgc_status add_table(reader *self, int64_t rows, int64_t columns, double *costs)
{
    TRY(read_integer(self, "the factor's count of entries", rows * columns, rows * columns,
                     &(int64_t){0}));
    for (int64_t i = 0; i < rows * columns; i++) {
        char *end;
        TRY(next_word(self, "a potential"));
        /* A cost of over 745 has a potential that a double would round to 0. */
        const long double potential = strtold(self->word, &end);
        if (*end || !(potential >= 0) || isinf(potential))
            return FAIL(HPGC_INVALID, "expected a finite potential of 0 or more, but found '%s'",
                        self->word);
        costs[i / columns * self->labels + i % columns] -= (double)logl(potential);
    }
    return HPGC_OK;
}

static hpgc_status read_tables(reader *self, double *unary, double *tables, int64_t *tails,
                               int64_t *heads)
{
    const int64_t labels = self->labels;
    double constant = 0;
    for (const factor *one = self->factors; one < self->factors + self->factor_count; one++) {
        const int64_t first = one->variables[0], second = one->variables[1];
        if (one->size < 2) {
            TRY(one->size ? add_table(self, 1, self->values[first], unary + first * labels)
                          : add_table(self, 1, 1, &constant));
            continue;
        }
        TRY(add_table(self, self->values[first], self->values[second], tables));
        *tails++ = first;
        *heads++ = second;
        tables += labels * labels;
    }
    for (int64_t i = 0; i < self->variables * labels; i++)
        unary[i] += i % labels >= self->values[i / labels] ? INFINITY : i < labels ? constant : 0;
    return next_word(self, "") == HPGC_OK
               ? FAIL(HPGC_INVALID, "'%s' follows the last factor", self->word)
               : HPGC_OK;
}

static hpgc_status read_model(reader *self)
{
    enum { MOST_PADDING = 1000, ALWAYS_ALLOWED = 1 << 22 };
    model_files *out = self->out;
    hpgc_model *model = &out->model;
    const int64_t size = self->end - self->at;
    TRY(read_scopes(self));
    const int64_t entries[] = {self->variables * self->labels,
                               model->edges * self->labels * self->labels, model->edges,
                               model->edges};
    if (entries[0] + entries[1] > ALWAYS_ALLOWED + MOST_PADDING * size)
        return FAIL(HPGC_TOO_LARGE, "the file is too short for tables of %" PRId64 " labels",
                    self->labels);
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        TRY(hpgc_allocate(&out->account, (size_t)entries[i], sizeof(number), &out->owned[i]));
    *model = (hpgc_model){(int)self->labels,
                          .nodes = self->variables,
                          .edges = model->edges,
                          .tails = {out->owned[2], HPGC_INT64},
                          .heads = {out->owned[3], HPGC_INT64},
                          .unary = {out->owned[0], HPGC_FLOAT64},
                          .smoothness = HPGC_MATRICES,
                          .pairwise = {out->owned[1], HPGC_FLOAT64}};
    out->labels = (tensor){.type = HPGC_INT32, .rank = 1, .shape = {self->variables}};
    out->real = true;
    return read_tables(self, out->owned[0], out->owned[1], out->owned[2], out->owned[3]);
}

hpgc_status hpgc_read_uai(input *file, model_files *opened)
{
    reader self = {opened, text_of_input(file), file->bytes + file->size, 1};
    const hpgc_status status = read_model(&self);
    hpgc_release(self.values);
    hpgc_release(self.factors);
    return status ? FAIL(status, "line %" PRId64 ": %s", self.line, hpgc_error_message()) : HPGC_OK;
}
