-- A delay queue's calls. ARGV is its options as they are stored, a call's name, and its arguments.
--
-- KEYS[1] is a hash of "options", the count of "arrivals", "j" .. job for each job's record, and
-- "p" .. job for its payload. KEYS[2] is a sorted set of arrival number .. job, by due time.
-- KEYS[3] is a stream of one entry, which is replaced to wake the workers.

local hash, order, wakeups = KEYS[1], KEYS[2], KEYS[3]

local TIE_WINDOW = 1.5e-6 -- seconds, as in libzset
local RECORD = ">c8ds" -- the arrival number, the attempts, and the lease's token or ""

local options = redis.pcall("HGET", hash, "options")
if options ~= ARGV[1] and (options or redis.call("EXISTS", hash) == 1) then
    return redis.error_reply("ZSET_OPTIONS " .. (type(options) == "string" and options or "?"))
end

-- Deleting the hash or the order empties the queue. The next put deletes what is left.
local size = options and redis.call("ZCARD", order) or 0

local clock = redis.call("TIME")
local now = clock[1] + clock[2] / 1e6

---@param job string
---@return string? arrival nil if the job is absent
---@return integer? attempts
---@return string? token
local function find(job)
    local record = size > 0 and redis.call("HGET", hash, "j" .. job)
    if record then
        return struct.unpack(RECORD, record)
    end
end

---@return string? job nil if there is none
---@return string? due
local function first_job()
    local entry = size > 0 and redis.call("ZRANGE", order, "0", "0", "WITHSCORES") or {}
    return entry[1] and entry[1]:sub(9), entry[2]
end

-- A worker waits for an ID above the last that it saw, perhaps of a stream since deleted. Redis's
-- own IDs would repeat within a millisecond, so they serve only if the clock has not moved on.
local function wake_workers()
    local id = string.format("%.0f-0", clock[1] * 1e6 + clock[2])
    if type(redis.pcall("XADD", wakeups, "MAXLEN", "1", id, "", "")) == "table" then
        redis.call("XADD", wakeups, "MAXLEN", "1", "*", "", "")
    end
end

-- A job takes the time of another that is due just after it, and so goes behind that one.
---@param job string
---@param old_arrival string?
---@param due number
---@param attempts integer
---@param token string
local function write_job(job, old_arrival, due, attempts, token)
    if old_arrival then
        redis.call("ZREM", order, old_arrival .. job)
    end
    local tied = redis.call(
        "ZREVRANGEBYSCORE", order, due + TIE_WINDOW, due, "WITHSCORES", "LIMIT", "0", "1"
    )
    local arrival = struct.pack(">d", redis.call("HINCRBY", hash, "arrivals", "1"))
    redis.call("ZADD", order, tied[2] or due, arrival .. job)
    redis.call("HSET", hash, "j" .. job, struct.pack(RECORD, arrival, attempts, token))
end

-- The same, for a job that may become due before the first one was, when the workers would wake.
local function schedule(job, old_arrival, due, attempts, token)
    local _, first_due = first_job()
    write_job(job, old_arrival, due, attempts, token)
    if not first_due or due < tonumber(first_due) then
        wake_workers()
    end
end

---@param job string
---@param arrival string
local function remove(job, arrival)
    if size == 1 then
        redis.call("DEL", hash, order, wakeups)
    else
        redis.call("ZREM", order, arrival .. job)
        redis.call("HDEL", hash, "j" .. job, "p" .. job)
    end
end

local calls = {}

function calls.put(job, time, is_date, nx, payload)
    local arrival = find(job)
    if arrival and nx == "1" then
        return 0
    end
    if size == 0 then
        redis.call("UNLINK", hash, order, wakeups)
        redis.call("HSET", hash, "options", ARGV[1])
    end
    if payload then
        redis.call("HSET", hash, "p" .. job, payload)
    end
    schedule(job, arrival, tonumber(time) + (is_date == "1" and 0 or now), 0, "")
    return 1
end

function calls.cancel(job)
    local arrival = find(job)
    if arrival then
        remove(job, arrival)
    end
    return arrival and 1 or 0
end

-- Leases the first job under `token`, or with no lease removes it. If none is due, it returns the
-- seconds until one is, and the ID of the last wake-up.
function calls.deliver(lease, token)
    local job, due = first_job()
    if not job or tonumber(due) > now then
        local last = redis.call("XREVRANGE", wakeups, "+", "-", "COUNT", "1")[1]
        return { job and string.format("%.17g", due - now) or "inf", last and last[1] or "0" }
    end
    local arrival, attempts = find(job)
    local delivery = { job, redis.call("HGET", hash, "p" .. job), attempts + 1, due }
    if lease then
        write_job(job, arrival, now + lease, attempts + 1, token)
    else
        remove(job, arrival)
    end
    return delivery
end

function calls.settle(job, token, how, seconds)
    local arrival, attempts, holder = find(job)
    if holder ~= token then
        return 0
    elseif how == "ack" then
        remove(job, arrival)
    else
        schedule(job, arrival, now + seconds, attempts, how == "extend" and token or "")
    end
    return 1
end

function calls.peek()
    local job, due = first_job()
    return job and { job, due }
end

function calls.due_at(job)
    local arrival = find(job)
    return arrival and redis.call("ZSCORE", order, arrival .. job)
end

function calls.size()
    return size
end

return calls[ARGV[2]](unpack(ARGV, 3))
