#include "../util/base.h"

const char *zset_strerror(zset_status status) {
    switch (status) {
    case ZSET_OK: return "no error";
    case ZSET_NOT_FOUND: return "member not found";
    case ZSET_SKIPPED: return "a flag or the cap stopped the increment";
    case ZSET_NO_MEMORY: return "not enough memory";
    case ZSET_SYSTEM: return "the operating system reported an error";
    case ZSET_SHORT_BUFFER: return "the buffer is too small";
    case ZSET_CORRUPT: return "the set is corrupt: an invariant is broken";
    case ZSET_MOUNT_POINT:
        return "the file is a mount point, so it cannot be replaced: mount its folder instead";
    case ZSET_LOCKED: return "the file is open already, and can have only one writer at a time";
    case ZSET_FORKED:
        return "the file is being written by the process that this one was forked from, and can "
               "have only one writer";

    case ZSET_BAD_OPTIONS:
        return "invalid options: a value is out of range, the allocator lacks a function, or the "
               "struct's size suits no version";
    case ZSET_BAD_FLAGS: return "a flag does not apply to this call, or to these arguments";
    case ZSET_CLASHING_FLAGS: return "flags clash: nx excludes xx, gt and lt, and gt excludes lt";
    case ZSET_FULL: return "the set is full: the limit is 2^31 - 1 members";
    case ZSET_UNEQUAL_LENGTHS: return "the arrays have unequal lengths";

    case ZSET_NAN: return "a score, bound, weight or sum is NaN (not a number)";
    case ZSET_INEXACT:
        return "an integer beyond 2^53 is inexact as a float score, and needs the integer scores "
               "option";
    case ZSET_NOT_WHOLE: return "an integer set takes whole numbers, not a fraction or an infinity";
    case ZSET_OVERFLOW: return "integer overflow: the value does not fit in 64 bits";
    case ZSET_BAD_SCORE: return "a score has both its real and its integer field set";

    case ZSET_WRONG_MEMBER_KIND: return "the member's kind does not suit the set's members option";
    case ZSET_MEMBER_TOO_LONG: return "the member is too long: the limit is 512 MiB";

    case ZSET_LEX_UNEQUAL_SCORES: return "a lex range needs all scores to be equal";
    case ZSET_LEX_ARRIVAL_TIES: return "a lex range needs ties by member, not by arrival";
    case ZSET_EMPTY_PAGE: return "a page's limit must be at least 1";
    case ZSET_BAD_CURSOR: return "the cursor is damaged, or is from another kind of set";
    case ZSET_CURSOR_DIRECTION: return "the cursor is for the other direction";
    case ZSET_CLASHING_BOUNDS: return "give a prefix, or min and max, but not both";
    case ZSET_BAD_STEP: return "a step must be at least 1";

    case ZSET_NO_INPUTS: return "no input sets: at least one is needed";
    case ZSET_MIXED_KINDS:
        return "the input sets differ in their members or scores option, or in which fields run "
               "against the first";
    case ZSET_BAD_AGGREGATE: return "the aggregate must be sum, min, max or count";

    case ZSET_BAD_COORDINATES:
        return "coordinates out of range: longitude is within +-180, latitude within +-85.05112878";
    case ZSET_BAD_UNIT: return "the unit must be m, km, mi or ft";
    case ZSET_BAD_DISTANCE: return "a radius, width or height is negative or NaN";
    case ZSET_BAD_POLYGON:
        return "a polygon needs at least three points, besides one that closes the ring";
    case ZSET_BAD_GEO_QUERY:
        return "a search needs one known shape and one centre: lon and lat, or a member";
    case ZSET_NOT_A_PLACE:
        return "the member's score is not a geohash: it is below 0, or from 2^54 up";
    case ZSET_INCOMPLETE_CENTRE: return "a centre needs both lon and lat";
    case ZSET_INCOMPLETE_BOX: return "a box needs both width and height";
    case ZSET_CLASHING_SHAPES: return "give one shape: radius, width and height, or polygon";
    case ZSET_NO_SHAPE: return "give a shape, or a limit for the nearest members";

    case ZSET_NOT_A_SNAPSHOT: return "the data is not a libzset snapshot";
    case ZSET_SNAPSHOT_TRUNCATED: return "the snapshot is truncated";
    case ZSET_SNAPSHOT_DAMAGED:
        return "the snapshot is damaged: a checksum, a field or an entry is wrong";
    case ZSET_SNAPSHOT_TOO_NEW: return "the snapshot has a newer version than this libzset reads";
    case ZSET_JOURNAL_DAMAGED:
        return "the file's journal is damaged: a change that had been synced is wrong or missing";
    case ZSET_FILE_FAILED:
        return "the disk failed earlier, so nothing more is written until the file is opened again";
    case ZSET_DURABLE: return "a durable set cannot do this, as its file could not record it";

    case ZSET_WRONG_FIELD_COUNT:
        return "the number of fields does not match the set's scores option";
    case ZSET_SEVERAL_FIELDS:
        return "places and the count aggregate cannot work on scores of several fields";
    case ZSET_NO_PAYLOADS: return "the set lacks the payloads option";
    case ZSET_PAYLOAD_TOO_LONG: return "the payload is too long: the limit is 512 MiB";
    case ZSET_MIXED_PAYLOADS:
        return "the input sets differ in their payloads option: strings and bytes";
    case ZSET_NO_EXPIRY: return "the set lacks the ttl option";
    case ZSET_BAD_TIME: return "a ttl or a deadline is NaN, or a clock's time is not finite";
    case ZSET_NO_TIME: return "the set has not been told the time, which its ttl counts from";
    case ZSET_MIXED_CLOCKS: return "the input sets have different clocks";
    case ZSET_NO_TOTALS: return "the set does not keep totals yet";
    case ZSET_CLASHING_RANKS: return "ranks are dense or shared, but not both";
    case ZSET_BAD_WEIGHT: return "a weighted sample needs scores that are not negative or infinite";

    case ZSET_OTHER_SCORES: return "the scores option differs from the file's";
    case ZSET_OTHER_MEMBERS: return "the members option differs from the file's";
    case ZSET_OTHER_DESCENDING: return "the descending option differs from the file's";
    case ZSET_OTHER_TIES: return "the ties option differs from the file's";
    case ZSET_OTHER_LISTPACK_ENTRIES: return "the listpack_entries option differs from the file's";
    case ZSET_OTHER_LISTPACK_VALUE: return "the listpack_value option differs from the file's";
    case ZSET_OTHER_TTL:
        return "the ttl option differs from the file's: it can change, but not be added or dropped";
    case ZSET_OTHER_PAYLOADS: return "the payloads option differs from the file's";
    case ZSET_OTHER_CLOCK:
        return "the file's set has a clock of its own, so the clock option must be given";
    case ZSET_OVER_CAP: return "max_size is below the size of the file's set: trim the set first";

    case ZSET_NOT_A_QUEUE:
        return "not a delay queue's snapshot, which ascends by finite float scores, has arrival "
               "ties, and has no ttl or max_size";
    case ZSET_QUEUE_FILE: return "the file holds a queue: open it as one, or load it to read it";
    case ZSET_BAD_DUE_TIME: return "a job's delay or time must be finite";
    case ZSET_BAD_LEASE: return "a lease must be finite, and not negative";

    default: return "unknown status";
    }
}
