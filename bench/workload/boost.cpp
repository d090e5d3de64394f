// A sorted set as a C++ programmer would assemble it: Boost.MultiIndex, hashed and ranked.
//
//     c++ -std=c++17 -O3 -DNDEBUG bench/workload/boost.cpp && N=10000 SHAPE=ties ./a.out
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>
#include <string>
#include <string_view>

#include "workload.h"

namespace mi = boost::multi_index;
using Entry = std::pair<double, std::string>;
using Set = mi::multi_index_container<
    Entry, mi::indexed_by<mi::hashed_unique<mi::member<Entry, std::string, &Entry::second>,
                                            std::hash<std::string_view>, std::equal_to<>>,
                          mi::ranked_non_unique<mi::identity<Entry>>>>;

static Set &as_set(void *set) {
    return *static_cast<Set *>(set);
}
static auto find(void *set, const char *member, size_t size) {
    return as_set(set).find(std::string_view(member, size));
}
static void *set_new() {
    return new Set;
}
static void set_free(void *set) {
    delete &as_set(set);
}
static void set_add(void *set, const char *member, size_t size, double score) {
    auto it = find(set, member, size);
    if (it == as_set(set).end())
        as_set(set).emplace(score, std::string(member, size));
    else if (it->first != score)
        as_set(set).get<1>().modify(as_set(set).project<1>(it), [=](Entry &e) { e.first = score; });
}
static void set_incr(void *set, const char *member, size_t size, double by) {
    as_set(set).modify(find(set, member, size), [=](Entry &e) { e.first += by; });
}
static double set_score(void *set, const char *member, size_t size) {
    return find(set, member, size)->first;
}
static long set_rank(void *set, const char *member, size_t size) {
    return (long)as_set(set).get<1>().rank(as_set(set).project<1>(find(set, member, size)));
}
static void set_remove(void *set, const char *member, size_t size) {
    as_set(set).erase(find(set, member, size));
}
template <class It> static double read(It it, It end, size_t count) {
    double sum = 0;
    for (; it != end && count--; ++it) sum += it->first + it->second[summed_byte];
    return sum;
}
static double set_read_from_rank(void *set, size_t rank, size_t count) {
    auto &order = as_set(set).get<1>();
    return read(order.nth(rank), order.end(), count);
}
static double set_read_from_score(void *set, double from, size_t count) {
    auto &order = as_set(set).get<1>();
    return read(order.lower_bound(Entry(from, "")), order.end(), count);
}
static double set_pop_min(void *set) {
    auto &order = as_set(set).get<1>();
    double score = order.begin()->first;
    order.erase(order.begin());
    return score;
}

int main() {
    run_workload();
}
