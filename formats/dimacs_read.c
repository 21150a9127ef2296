/*
 * The DIMACS max-flow format: a line "p max NODES ARCS", then "n ID s", "n ID t" and one
 * "a TAIL HEAD CAPACITY" for each arc, with nodes numbered from 1. Lines that start with c are
 * comments. Capacities may also be decimals or "inf".
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "formats/instance.h"
#include "runtime/status.h"

typedef struct edge_record {
    int64_t ends[2];
    number capacities[2];
} edge_record;

typedef struct parser {
    instance *out;
    const char *at, *end;
    int64_t line, problem_line;
    int64_t nodes, declared_arcs, arcs;
    int64_t terminals[2]; /* from 1; 0 until they are named */
    edge_record *edges;
    int64_t edge_count;
} parser;

INLINE bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

INLINE bool ends_line(const parser *self, const char *at)
{
    return at == self->end || *at == '\n' || *at == '\r';
}

INLINE bool ends_field(const parser *self, const char *at)
{
    return ends_line(self, at) || is_blank(*at);
}

INLINE void skip_blanks(parser *self)
{
    while (self->at < self->end && is_blank(*self->at))
        self->at++;
}

typedef struct field {
    char text[64];
} field;

/* The next field, in lower case and safe to print. One that is too long ends in question marks. */
static field next_field(parser *self)
{
    field word = {""};
    skip_blanks(self);
    for (size_t i = 0; !ends_field(self, self->at); self->at++, i++) {
        const int c = (unsigned char)*self->at;
        const bool fits = i < sizeof word.text - 2;
        word.text[fits ? i : sizeof word.text - 2] = (char)(fits && isprint(c) ? tolower(c) : '?');
    }
    return word;
}

/* Reads a field of up to 18 digits; anything else is left where it is. */
INLINE bool read_digits(parser *self, int64_t *value)
{
    skip_blanks(self);
    const char *at = self->at, *const limit = at + lesser(18, self->end - at);
    int64_t sum = 0;
    for (; at < limit && (unsigned char)(*at - '0') < 10; at++)
        sum = 10 * sum + (*at - '0');
    if (at == self->at || !ends_field(self, at))
        return false;
    self->at = at;
    *value = sum;
    return true;
}

static hpgc_status unexpected(const char *wanted, field found)
{
    if (!found.text[0])
        return FAIL(HPGC_INVALID, "%s is missing", wanted);
    return FAIL(HPGC_INVALID, "expected %s, but found '%s'", wanted, found.text);
}

INLINE hpgc_status read_node(parser *self, const char *role, int64_t *node)
{
    if (!read_digits(self, node))
        return unexpected(role, next_field(self));
    if (*node < 1 || *node > self->nodes)
        return FAIL(HPGC_INVALID, "there is no node %" PRId64 ": they go from 1 to %" PRId64, *node,
                    self->nodes);
    return HPGC_OK;
}

static void turn_real(parser *self)
{
    for (int64_t e = 0; !self->out->real && e < self->edge_count; e++)
        for (int way = 0; way < 2; way++)
            self->edges[e].capacities[way] = number_of(true, self->edges[e].capacities[way].whole);
    self->out->real = true;
}

/* Whole values such as 1e3 and 5.0 stay integers, and so exact. */
static hpgc_status read_unusual_capacity(parser *self, number *capacity)
{
    const field word = next_field(self);
    char *end;
    const double real = strtod(word.text, &end);
    if (*end || end == word.text || !(real >= 0))
        return unexpected("a capacity of 0 or more", word);
    const bool infinite = isinf(real) && strchr(word.text, 'i');
    errno = 0;
    int64_t whole = strtoll(word.text, &end, 10);
    if (!*end ? errno != 0 : isinf(real) && !infinite)
        return FAIL(HPGC_OVERFLOW, "the capacity %s does not fit 64 bits", word.text);
    if (*end && !infinite && (real != floor(real) || real > 0x1p53)) {
        turn_real(self);
        capacity->real = real;
        return HPGC_OK;
    }
    if (*end)
        whole = infinite ? HPGC_INFINITE : (int64_t)real;
    *capacity = number_of(self->out->real, whole);
    return HPGC_OK;
}

INLINE hpgc_status read_arc(parser *self)
{
    int64_t tail, head, whole;
    number capacity;
    if (self->arcs++ == self->declared_arcs)
        return FAIL(HPGC_INVALID, "there are more arcs than the %" PRId64 " declared",
                    self->declared_arcs);
    TRY(read_node(self, "the arc's tail", &tail));
    TRY(read_node(self, "the arc's head", &head));
    if (read_digits(self, &whole))
        capacity = number_of(self->out->real, whole);
    else
        TRY(read_unusual_capacity(self, &capacity));
    /* An arc that follows its reverse, as most files have them, shares its edge. */
    edge_record *last = &self->edges[greater(self->edge_count - 1, 0)];
    if (self->edge_count && last->ends[0] == head && last->ends[1] == tail &&
        !last->capacities[1].whole)
        last->capacities[1] = capacity;
    else
        self->edges[self->edge_count++] = (edge_record){{tail, head}, {capacity}};
    return HPGC_OK;
}

static hpgc_status read_problem(parser *self)
{
    enum { SHORTEST_ARC = sizeof "a 1 2 3" };
    if (self->problem_line)
        return FAIL(HPGC_INVALID, "a second problem line");
    self->problem_line = self->line;
    const field kind = next_field(self);
    if (strcmp(kind.text, "max") != 0)
        return unexpected("the problem type 'max'", kind);
    if (!read_digits(self, &self->nodes))
        return unexpected("the count of nodes", next_field(self));
    if (!read_digits(self, &self->declared_arcs))
        return unexpected("the count of arcs", next_field(self));
    const int64_t room = lesser(self->declared_arcs, (self->end - self->at) / SHORTEST_ARC + 1);
    TRY(hpgc_check_node_count((uint64_t)self->nodes, 2 * (uint64_t)room));
    TRY(ALLOCATE(&self->out->account, room, self->edges));
    self->out->records[0] = self->edges;
    return HPGC_OK;
}

static hpgc_status read_terminal(parser *self)
{
    int64_t node;
    TRY(read_node(self, "the terminal's node", &node));
    const field role = next_field(self);
    const bool sink = strcmp(role.text, "t") == 0;
    if (!sink && strcmp(role.text, "s") != 0)
        return unexpected("'s' or 't'", role);
    if (self->terminals[sink] && self->terminals[sink] != node)
        return FAIL(HPGC_INVALID, "a second %s", sink ? "sink" : "source");
    if (self->terminals[!sink] == node)
        return FAIL(HPGC_INVALID, "node %" PRId64 " is both the source and the sink", node);
    self->terminals[sink] = node;
    return HPGC_OK;
}

INLINE bool at_comment(const parser *self)
{
    return (*self->at | ' ') == 'c' || *self->at == '#' || *self->at == '%';
}

INLINE hpgc_status read_line(parser *self)
{
    skip_blanks(self);
    if (ends_line(self, self->at) || at_comment(self))
        return HPGC_OK;
    const int kind = ends_field(self, self->at + 1) ? *self->at | ' ' : 0;
    if (kind != 'p' && !self->problem_line)
        return unexpected("a .npy, .bbk or .bq file, or DIMACS's 'p max NODES ARCS'",
                          next_field(self));
    if (kind != 'a' && kind != 'n' && kind != 'p')
        return unexpected("a line that starts with a, n or c", next_field(self));
    self->at++;
    TRY(kind == 'a' ? read_arc(self) : kind == 'n' ? read_terminal(self) : read_problem(self));
    skip_blanks(self);
    return ends_line(self, self->at) || at_comment(self)
               ? HPGC_OK
               : unexpected("the end of the line", next_field(self));
}

static hpgc_status read_lines(parser *self)
{
    for (; self->at < self->end; self->line++) {
        TRY(read_line(self));
        while (!ends_line(self, self->at))
            self->at++;
        self->at += self->at < self->end && *self->at == '\r';
        self->at += self->at < self->end && *self->at == '\n';
    }
    self->line = greater(self->problem_line, 1);
    if (!self->problem_line)
        return FAIL(HPGC_INVALID, "the file has no graph: 'p max NODES ARCS' is missing");
    if (self->arcs < self->declared_arcs)
        return FAIL(HPGC_INVALID, "%" PRId64 " arcs are declared, but the file has %" PRId64,
                    self->declared_arcs, self->arcs);
    if (!self->terminals[0] || !self->terminals[1])
        return FAIL(HPGC_INVALID, "the problem has no %s",
                    self->terminals[0] ? "sink, 'n ID t'" : "source, 'n ID s'");
    return HPGC_OK;
}

/* The network's number for a node that is no terminal. */
static int64_t renumbered(const parser *self, int64_t node)
{
    return node - 1 - (node > self->terminals[0]) - (node > self->terminals[1]);
}

/* Arcs into the source or out of the sink are never cut, and those straight across always are. */
static hpgc_status add_terminal_arc(const parser *self, int64_t tail, int64_t head, number capacity)
{
    node_terms *terms = &self->out->terms;
    const bool from_source = tail == self->terminals[0], to_sink = head == self->terminals[1];
    if (head == self->terminals[0] || tail == self->terminals[1])
        return HPGC_OK;
    if (from_source)
        TRY(hpgc_terms_add(terms, 0, to_sink ? 0 : renumbered(self, head), capacity));
    return to_sink ? hpgc_terms_add(terms, 1, from_source ? 0 : renumbered(self, tail), capacity)
                   : HPGC_OK;
}

static hpgc_status make_network(parser *self)
{
    instance *out = self->out;
    /* One node at least, to carry the arcs straight across. */
    const int64_t nodes = greater(self->nodes - 2, 1);
    int64_t kept = 0;
    TRY(hpgc_terms_allocate(&out->terms, &out->account, out->real, nodes));
    for (int64_t e = 0; e < self->edge_count; e++) {
        edge_record edge = self->edges[e];
        bool terminal = false;
        for (int i = 0; i < 2; i++)
            terminal |= edge.ends[i] == self->terminals[0] || edge.ends[i] == self->terminals[1];
        for (int way = 0; way < 2 && terminal; way++)
            TRY(add_terminal_arc(self, edge.ends[way], edge.ends[!way], edge.capacities[way]));
        for (int i = 0; i < 2; i++)
            edge.ends[i] = renumbered(self, edge.ends[i]);
        self->edges[kept] = edge;
        kept += !terminal;
    }
    const hpgc_type type = out->real ? HPGC_FLOAT64 : HPGC_INT64;
    const ptrdiff_t *stride = &out->record_bytes;
    const edge_record *first = self->edges;
    out->record_bytes = sizeof *first;
    out->network = (hpgc_network){nodes,
                                  kept,
                                  array_of_numbers(out->real, out->terms.values[0]),
                                  array_of_numbers(out->real, out->terms.values[1]),
                                  {&first->ends[0], HPGC_INT64, stride},
                                  {&first->ends[1], HPGC_INT64, stride},
                                  {&first->capacities[0], type, stride},
                                  {&first->capacities[1], type, stride}};
    return HPGC_OK;
}

hpgc_status hpgc_read_dimacs(instance *opened)
{
    const input *file = &opened->file;
    parser self = {opened, text_of_input(file), file->bytes + file->size, 1};
    const hpgc_status status = read_lines(&self);
    if (status != HPGC_OK)
        return FAIL(status, "line %" PRId64 ": %s", self.line, hpgc_error_message());
    hpgc_input_close(&opened->file);
    opened->kind = NETWORK_INSTANCE;
    opened->labels = (tensor){.type = HPGC_UINT8, .rank = 1, .shape = {self.nodes}};
    opened->has_terminals = true;
    opened->terminals[0] = self.terminals[0] - 1;
    opened->terminals[1] = self.terminals[1] - 1;
    return make_network(&self);
}
