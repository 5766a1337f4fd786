-- wrk script: load.lua's decide calls, and a settle call for each receipt that they bring.
-- It takes load.lua's arguments.
dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "load.lua")

local decide, start = request, init
local receipts, headers = {}, {}

function init(args)
  start(args)
  for i = 4, #args do
    headers.Authorization = args[i]:match("^Authorization: (.*)") or headers.Authorization
  end
end

function request()
  local receipt = table.remove(receipts)
  return receipt and wrk.format("POST", "/api/settle", headers, '{"receipt":"' .. receipt .. '","status":200}')
    or decide()
end

function response(_, _, body)
  receipts[#receipts + 1] = body:match('"receipt":"(.-)"')
end
