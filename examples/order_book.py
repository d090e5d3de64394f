"""An order book: a member for each price level, whose score is its price and its quantity."""

from zset import ZSet


class Side:
    """The bids or the asks, best price first. Prices are in cents, so that they are exact."""

    def __init__(self, *, buying: bool) -> None:
        self.buying = buying
        self.levels = ZSet(members=int, scores=(int, int), descending=buying)

    def rest(self, price: int, quantity: int) -> None:
        if not self.levels.add(price, (price, quantity), nx=True):
            self.levels.incr(price, (0, quantity))

    def depth(self, price: int) -> int:
        """The quantity on offer at that price or better, in O(log n)."""
        if self.buying:
            return self.levels.sum_by_score(min=price)[1]
        return self.levels.sum_by_score(max=price)[1]

    def take(self, limit: int, quantity: int) -> list[tuple[int, int]]:
        """Fills up to `quantity` at `limit` or better, and returns each (price, quantity)."""
        wanted, fills = min(quantity, self.depth(limit)), []
        while wanted:
            price, offered = self.levels.values()[0]
            filled = min(wanted, offered)
            if self.levels.incr(price, (0, -filled))[1] == 0:
                del self.levels[price]
            fills.append((price, filled))
            wanted -= filled
        return fills


bids, asks = Side(buying=True), Side(buying=False)


def order(own: Side, price: int, quantity: int) -> None:
    """Trades what it can against the other side, and leaves the rest in the book."""
    for paid, filled in (asks if own is bids else bids).take(price, quantity):
        print(f"traded {filled} at {paid}")
        quantity -= filled
    if quantity:
        own.rest(price, quantity)


for price, quantity in [(1010, 300), (1020, 200), (1010, 100), (1050, 900)]:
    order(asks, price, quantity)
for price, quantity in [(1000, 250), (990, 500)]:
    order(bids, price, quantity)

print("on offer up to 1020:", asks.depth(1020))
order(bids, 1020, 700)
print("bids:", bids.levels.values()[:])
print("asks:", asks.levels.values()[:])
print("wanted at 1000 or more:", bids.depth(1000))
