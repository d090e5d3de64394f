"""What ZSet and RedisZSet have in common. _like.pyi has its exact types."""

from types import GenericAlias
from typing import Protocol, runtime_checkable

from ._zset import ZSet


@runtime_checkable
class ZSetLike(Protocol):
    """A ZSet or a RedisZSet, for code that takes either: ZSetLike[member, score, payload]."""

    __class_getitem__ = classmethod(GenericAlias)

    scores, members, descending, ties = ZSet.scores, ZSet.members, ZSet.descending, ZSet.ties
    __len__, __iter__, __contains__ = ZSet.__len__, ZSet.__iter__, ZSet.__contains__
    __getitem__, __setitem__, __delitem__ = ZSet.__getitem__, ZSet.__setitem__, ZSet.__delitem__
    keys, values, items = ZSet.keys, ZSet.values, ZSet.items
    get, get_many, setdefault, update = ZSet.get, ZSet.get_many, ZSet.setdefault, ZSet.update
    add, add_many, incr = ZSet.add, ZSet.add_many, ZSet.incr
    incr_many, discard_many, rank_many = ZSet.incr_many, ZSet.discard_many, ZSet.rank_many
    discard, pop, clear = ZSet.discard, ZSet.pop, ZSet.clear
    pop_min, pop_max, popitem = ZSet.pop_min, ZSet.pop_max, ZSet.popitem
    get_payload, set_payload = ZSet.get_payload, ZSet.set_payload
    get_ttl, set_ttl = ZSet.get_ttl, ZSet.set_ttl
    range_by_score, pop_by_score = ZSet.range_by_score, ZSet.pop_by_score
    count_by_score, remove_by_score = ZSet.count_by_score, ZSet.remove_by_score
    range_by_lex, count_by_lex = ZSet.range_by_lex, ZSet.count_by_lex
    remove_by_lex = ZSet.remove_by_lex
    sum_by_score, sum_by_rank = ZSet.sum_by_score, ZSet.sum_by_rank
    rank, standings, around, trim = ZSet.rank, ZSet.standings, ZSet.around, ZSet.trim
    page, cursor, sample = ZSet.page, ZSet.cursor, ZSet.sample
    geo_add, geo_position, geo_hash = ZSet.geo_add, ZSet.geo_position, ZSet.geo_hash
    geo_add_many, geo_distance, geo_search = ZSet.geo_add_many, ZSet.geo_distance, ZSet.geo_search
    copy, subset, serialize, save = ZSet.copy, ZSet.subset, ZSet.serialize, ZSet.save
