# Writes -v count=N Redis commands. No reply depends on the clock or on a hash table's random order.

# Squaring the draw makes a few keys popular, so that some outgrow their compact encodings.
function key(type, total) {
	return type ":" int(draw() ^ 2 * total)
}

function value() {
	return substr("abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz", 1, 4 + below(56))
}

# In a form, K is a key, V a value, M a member and N a number.
function command(type, keys, members, forms,    words, total, i, word, line) {
	total = split(pick(forms), words, " ")
	line = words[1]
	for (i = 2; i <= total; i++) {
		word = words[i]
		line = line " " (word == "K" ? key(type, keys) : word == "V" ? value() : \
			word == "M" ? "m" below(members) : word == "N" ? below(1000) : word)
	}
	print line
}

BEGIN {
	for (n = 0; n < count; n++) {
		kind = draw()
		if (kind < 0.35)
			command("string", 5000, 0, "GET K|GET K|GET K|GET K|SET K V|SET K V|SET K V EX 86400|" \
				"MGET K K K|APPEND K V|EXISTS K|DEL K")
		else if (kind < 0.40)
			command("counter", 500, 0, "INCR K|INCRBY K N|DECR K")
		else if (kind < 0.55)
			command("hash", 500, 30, "HSET K M V|HSET K M V M V|HGET K M|HGET K M|HMGET K M M M|" \
				"HINCRBY K visits N|HGETALL K|HDEL K M")
		else if (kind < 0.70)
			command("list", 200, 0, "LPUSH K V|RPUSH K V V|LPOP K|RPOP K|LRANGE K 0 9|LLEN K|" \
				"LINDEX K 3|LTRIM K 0 99")
		else if (kind < 0.85)
			command("set", 200, 300, "SADD K M|SADD K M M|SADD K N|SISMEMBER K M|SISMEMBER K N|" \
				"SREM K M|SCARD K|SINTERCARD 2 K K")
		else
			command("sorted", 100, 1000, "ZADD K N M|ZADD K N M N M|ZINCRBY K N M|ZSCORE K M|" \
				"ZRANK K M|ZRANGE K 0 9 WITHSCORES|ZRANGEBYSCORE K N +inf LIMIT 0 10|ZREM K M")
	}
}
