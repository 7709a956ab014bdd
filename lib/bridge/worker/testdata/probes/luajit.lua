local kept, i = {}, 1
::again::
do
  local n = i
  kept[i] = function() n = n + 10; return n end
  i = i + 1
  if i <= 3 then goto again end
end
return kept[1](), kept[1](), kept[3]()

for i = 1, 3 do for j = 1, 3 do if i * j == 4 then goto found end end end
do return "none" end
::found::
return "found"

return "\x41\u{20AC}\z
   b", 0x1p4, 0xA.8, 0b101

return ("x"):rep(3, ", "), math.log(8, 2), math.log(1000, 10), ("%q"):format("\r\0001\1"), ("%s %s"):format(nil, true), ("a b"):match("%g+"),
  ("%a %A %.2a"):format(0.5, 1000.25, 1/3)

return load("return x", "name", "t", {x = 1})(), (load("return 1", "name", "b")), load("\239\187\191return 2")()

return xpcall(function(...) return ... end, error, 1, nil, 3)

local step = coroutine.wrap(function()
  local t = setmetatable({}, {__index = function(_, k) return coroutine.yield(k) end})
  for v in function() return coroutine.yield("iterator") end do break end
  return pcall(function() error(t.key .. coroutine.yield("more"), 0) end)
end)
return step(), step(1), step("a"), step("b")

return table.concat(table.move({1, 2, 3}, 1, 3, 2), " "), table.concat(table.move({1, 2, 3}, 2, 3, 1), " "),
  table.concat(table.move({1, 2}, 1, 2, 2, {9}), " "), coroutine.isyieldable()

local f = io.tmpfile()
f:write("a\nbb\n3 4")
f:seek("set")
local first, all = f:read("*L"), {}
for x, y in f:lines(1, "l") do all[#all + 1] = x .. "," .. y end
return first, table.concat(all, "|")

return select(2, pcall(assert, false, {code = 1})).code
