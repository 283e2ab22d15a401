-- Arguments: pipeline depth, bytes to POST. wrk asks wrk.request() once and then stays in C; a
-- global request() would be called for every write.
local prepare = wrk.init

function wrk.init(args)
  local depth, bytes = tonumber(args[1]), tonumber(args[2])
  if bytes > 0 then
    wrk.method = "POST"
    wrk.body = string.rep("x", bytes)
  end
  prepare(args)
  local batch = string.rep(wrk.request(), depth)
  wrk.request = function() return batch end
end
