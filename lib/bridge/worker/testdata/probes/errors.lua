return pcall(function() local row = {}; return row.price.net end)

return pcall(function() local t; t.x = 1 end)

local key, t = 1
return pcall(function() return t[key] end)

return pcall(function() local t = {}; t[1][2] = 3 end)

return pcall(function() missing(1) end)

return pcall(function() local t = {}; t:absent() end)

return pcall(function() local s; return s:upper() end)

return pcall(function() return string.absent() end)

return pcall(function() local n; return 1 + n end)

return pcall(function() local s = "abc"; return s * 2 end)

return pcall(function() local t = {}; return t.n % 2 end)

return pcall(function() local t = {}; return -t end)

return pcall(function() local name; return "a" .. name .. "b" end)

return pcall(function() local t = {}; return #t.list end)

return pcall(function() return 1 < "2" end)

return pcall(function() return {} <= {} end)

return pcall(function() local t = {}; t[nil] = 1 end)

return pcall(function() for i = 1, "x" do end end)

return pcall(function() for k in 5 do end end)

return pcall(function() for k in pairs(nil) do end end)

return pcall(function() local s = ("x"):rep({}); return s end)

return pcall(function() local n = math.floor(); return n end)

return pcall(function() table.insert(nil, 1) end)

return pcall(function() table.concat({1, {}}) end)

return pcall(function() string.find("a", "[a") end)

return pcall(function()
  local total = 1 +
    2
  error("on line four")
end)

local function check() error("the caller's fault", 2) end
return pcall(function()
  check()
end)

local strict = setmetatable({}, {__index = function(_, k) error("no " .. k, 2) end})
return pcall(function()
  local value = strict[1]
end)

return show(pcall(error)), show(pcall(error, "plain", 0)), select(2, pcall(error, {code = 7})).code, pcall(nil)

return show(pcall(assert, false, "why")), show(assert(1, 2, 3)), pcall(function() assert(nil) end)

return xpcall(function() error("inner") end, function(message) return "handled " .. message, "dropped" end)

return (xpcall(function() error("inner") end, function() error("again") end))

local function forever() return 1 + forever() end
return xpcall(forever, function(message) return message:match("stack overflow") end)

return coroutine.resume(coroutine.create(function() local t = nil; return t.x end))

return pcall(function() coroutine.wrap(function() error("deep") end)() end)

return pcall(loadstring("\nerror('named')", "a name"))

return debug.getinfo(1, "l").currentline, debug.getinfo(1, "S").short_src, debug.traceback("x"):match("^x\nstack traceback:\n") ~= nil
