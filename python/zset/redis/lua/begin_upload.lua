-- Makes a draft with its first command. It expires from that moment, so an upload that dies leaves
-- nothing for long. ARGV is the seconds, the command and its arguments.

redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
redis.call("EXPIRE", KEYS[1], ARGV[1])
