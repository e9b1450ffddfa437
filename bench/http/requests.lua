-- For wrk: asks in turn for each path listed in a file, accepting the codings named next, and
-- ends with one line of totals.

local requests, turn = {}, 0

function init(args)
  for path in io.lines(args[1]) do
    table.insert(requests, wrk.format("GET", path, { ["Accept-Encoding"] = args[2] }))
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format("%d %d %d %d", summary.requests, summary.bytes, summary.duration, failed))
end
