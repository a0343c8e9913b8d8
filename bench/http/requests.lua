-- Has wrk send, over and over, the requests that the scratch server logged in the file $REQUESTS, with the
-- headers that choose a server's work. HEAD is left out: wrk would wait for a body.

local requests, sent = {}, 0

local function headers_for(status, size, referrer, agent)
	local headers = {["Accept"] = "*/*", ["Accept-Encoding"] = "gzip"}

	headers["Referer"] = referrer ~= "-" and referrer or nil
	headers["User-Agent"] = agent ~= "-" and agent or nil
	if status == "304" then
		headers["If-None-Match"] = "*"
	elseif status == "206" then
		headers["Accept-Encoding"] = "identity"
		headers["Range"] = "bytes=0-" .. (size - 1)
	end
	return headers
end

function init()
	for line in io.lines(os.getenv("REQUESTS")) do
		local target, status, size, referrer, agent = line:match('"GET (%S+) [^"]*" (%d+) (%S+) "(.-)" "(.*)"$')

		if target then
			table.insert(requests, wrk.format("GET", target, headers_for(status, size, referrer, agent)))
		end
	end
end

function request()
	sent = sent % #requests + 1
	return requests[sent]
end
