"""Prefix autocomplete. With all scores equal, a set is in the order of its members."""

from zset import ZSet

searches = ZSet(scores=int, descending=True)
searches.update(red=40, redis=90, reduce=70, redwood=5, rest=60, мост=8, море=9, мир=7)
words = ZSet(dict.fromkeys(searches, 0))

for typed in ["red", "мо", "x"]:
    first = [word for word, _ in words.range_by_lex(prefix=typed, limit=3)]
    popular = searches.subset(word for word, _ in words.range_by_lex(prefix=typed)).keys()[:3]
    print(f"{typed}: {words.count_by_lex(prefix=typed)} words, first {first}, popular {popular}")
