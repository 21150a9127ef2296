// A C++ host. Which blocks of a mine are worth digging, if each needs the three above it gone?
// That is a maximum closure (Picard, 1976): the source side of a minimum cut.
#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include <hpgc/hpgc.h>

namespace
{

constexpr int DEPTH = 4, WIDTH = 9;
constexpr int64_t PROFITS[DEPTH][WIDTH] = {
    {-1, -1, -1, -1, -1, -1, -1, -1, -1},
    {-2, -2, +4, -2, -2, -2, -2, +2, -2},
    {-3, -3, -3, 15, -3, -3, -3, -3, -3},
    {-4, -4, -4, -4, -4, +9, -4, -4, -4},
};

using Graph = std::unique_ptr<hpgc_graph, decltype(&hpgc_graph_free)>;

void check(hpgc_status status)
{
    if (status != HPGC_OK)
        throw std::runtime_error(hpgc_error_message());
}

Graph make_mine()
{
    hpgc_graph *created = nullptr;
    check(hpgc_graph_create(int64_t{DEPTH} * WIDTH, HPGC_INT64, nullptr, &created));
    Graph graph(created, hpgc_graph_free);
    for (int y = 0; y < DEPTH; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const int block = y * WIDTH + x;
            check(hpgc_graph_add_terminals(graph.get(), block, PROFITS[y][x], 0));
            if (y == 0)
                continue;
            for (int above = std::max(x - 1, 0); above <= std::min(x + 1, WIDTH - 1); above++)
                check(hpgc_graph_add_edge(graph.get(), block, (y - 1) * WIDTH + above,
                                          HPGC_INFINITE, 0));
        }
    }
    return graph;
}

} // namespace

int main()
try {
    const Graph graph = make_mine();
    std::vector<uint8_t> left_in_place(hpgc_graph_nodes(graph.get()));
    check(hpgc_graph_solve(graph.get(), nullptr, nullptr));
    check(hpgc_graph_labels(graph.get(), left_in_place.data()));

    int64_t profit = 0;
    for (int y = 0; y < DEPTH; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const bool dug = !left_in_place[y * WIDTH + x];
            profit += dug ? PROFITS[y][x] : 0;
            std::cout << (dug ? '.' : '#');
        }
        std::cout << '\n';
    }
    std::cout << "profit " << profit << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
