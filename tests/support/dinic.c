/* Dinic's algorithm (1970), without recursion. Arc a is opposite to arc a ^ 1. */
#include <math.h>
#include <string.h>

#include "tests/support/model.h"

enum { NONE = -1 };

typedef struct flow_network {
    int32_t nodes, arcs, source, sink;
    int32_t *first, *current, *level, *list; /* for each node */
    int32_t *next, *head;                    /* for each arc */
    cost *residual;
} flow_network;

static void add_arc(flow_network *net, int64_t tail, int64_t head, cost capacity)
{
    net->next[net->arcs] = net->first[tail];
    net->head[net->arcs] = (int32_t)head;
    net->residual[net->arcs] = capacity;
    net->first[tail] = net->arcs++;
}

static void add_edge(flow_network *net, model_edge edge)
{
    if (edge.forth > 0 || edge.back > 0) {
        add_arc(net, edge.tail, edge.head, edge.forth);
        add_arc(net, edge.head, edge.tail, edge.back);
    }
}

/* Levels are distances from `root`, or with `backwards` to it. */
static void find_levels(flow_network *net, int32_t root, bool backwards)
{
    memset(net->level, NONE, (size_t)net->nodes * sizeof *net->level);
    net->level[root] = 0;
    net->list[0] = root;
    for (int32_t taken = 0, listed = 1; taken < listed; taken++) {
        const int32_t v = net->list[taken];
        for (int32_t a = net->first[v]; a != NONE; a = net->next[a])
            if (net->level[net->head[a]] == NONE && net->residual[a ^ backwards] > 0) {
                net->level[net->head[a]] = net->level[v] + 1;
                net->list[listed++] = net->head[a];
            }
    }
}

static cost augment(flow_network *net, int32_t length)
{
    cost least = INFINITY;
    for (int32_t i = 0; i < length; i++)
        if (net->residual[net->list[i]] < least)
            least = net->residual[net->list[i]];
    for (int32_t i = 0; i < length && !isinf(least); i++) {
        net->residual[net->list[i]] -= least;
        net->residual[net->list[i] ^ 1] += least;
    }
    return least;
}

/* Walks down the levels, keeping the arcs of its path in `list`. */
static cost find_blocking_flow(flow_network *net)
{
    cost flow = 0;
    memcpy(net->current, net->first, (size_t)net->nodes * sizeof *net->first);
    for (int32_t length = 0; !isinf(flow);) {
        const int32_t v = length ? net->head[net->list[length - 1]] : net->source;
        const int32_t a = net->current[v];
        if (v == net->sink) {
            flow += augment(net, length);
            length = 0;
        } else if (a == NONE) {
            net->level[v] = NONE;
            if (length-- == 0)
                break;
        } else if (net->level[net->head[a]] == net->level[v] - 1 && net->residual[a] > 0) {
            net->list[length++] = a;
        } else {
            net->current[v] = net->next[a];
        }
    }
    return flow;
}

static flow_network network_for(const model *graph)
{
    const int32_t nodes = (int32_t)graph->nodes + 2;
    const int64_t arcs = 2 * (graph->nodes + graph->edges);
    flow_network net = {nodes, 0, nodes - 2, nodes - 1};
    net.first = memset(scratch(nodes, sizeof(int32_t)), NONE, (size_t)nodes * sizeof(int32_t));
    net.current = scratch(nodes, sizeof(int32_t));
    net.level = scratch(nodes, sizeof(int32_t));
    net.list = scratch(nodes, sizeof(int32_t));
    net.next = scratch(arcs, sizeof(int32_t));
    net.head = scratch(arcs, sizeof(int32_t));
    net.residual = scratch(arcs, sizeof(cost));
    for (int64_t v = 0; v < graph->nodes; v++) {
        add_edge(&net, (model_edge){net.source, v, graph->source[v] - graph->sink[v]});
        add_edge(&net, (model_edge){v, net.sink, graph->sink[v] - graph->source[v]});
    }
    for (int64_t e = 0; e < graph->edges; e++)
        add_edge(&net, graph->edge[e]);
    return net;
}

answer solve_by_dinic(const model *graph)
{
    flow_network net = network_for(graph);
    answer found = {0, always_paid(graph), scratch(graph->nodes, 1), scratch(graph->nodes, 1)};
    do {
        find_levels(&net, net.sink, true);
        if (net.level[net.source] != NONE)
            found.minimum += find_blocking_flow(&net);
        else
            break;
    } while (!isinf(found.minimum));
    for (int64_t v = 0; v < graph->nodes; v++)
        found.smallest[v] = net.level[v] != NONE;
    find_levels(&net, net.source, false);
    for (int64_t v = 0; v < graph->nodes; v++)
        found.largest[v] = net.level[v] == NONE;
    return found;
}
