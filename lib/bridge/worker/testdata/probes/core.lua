local a, b, c = 1, 2, 3
a, b, c = c, a, b
local i, t = 1, {}
i, t[i] = i + 1, 20
t[i], i = 30, i + 1
return a, b, c, i, t[1], t[2], t[3]

local list = {value = 1, next = {value = 2, next = {value = 3}}}
local previous
while list do list.next, previous, list = previous, list, list.next end
return previous.value, previous.next.value, previous.next.next.value

local f = 1
local f = function() return f end
return f()

local kept
xpcall(function() local n = 41; kept = function() n = n + 1; return n end; error("x") end, tostring)
local a, b, c = 7, 8, 9
return kept(), kept()

local n = 1
local function bump() n = n + 10; return n end
local t = {}
t[n] = bump()
return n + bump(), n .. bump(), n < bump(), t[1], t[11]

local function count(n) if n == 0 then return "done" end return count(n - 1) end
return count(1e6)

local function sum(n) return n == 0 and 0 or n + sum(n - 1) end
return sum(10000), coroutine.wrap(sum)(10000), (pcall(sum, -1))

local function pass(...) return ... end
local function second(a, b, ...) return b, select("#", ...), ... end
return select("#", pass()), select("#", pass(nil, nil)), (pass(1, 2)), second(pass(1)), second(1, 2, 3, nil)

return #{1, nil, 3}, #{1, 2, nil}, #{nil}, #{n = 1}, #{[2] = 1}, #{[1] = 1, [2] = 2}, select("#", unpack({1, nil, 3}))

local t = {[1] = "key", "item", [3] = "three", "second", x = 1; "third"}
return t[1], t[2], t[3], #t

local t = {}
for i = 1000, 1, -1 do t[i] = i end
local u = {}
for i = 2, 1000 do u[i] = true end
return #t, #u, table.concat(t, "", 998)

local t, total = {[0] = 1, [-1] = 2, [1.5] = 4, [20240115] = 8, [2^53] = 16, 32, [true] = 64, x = 128}, 0
for k, v in pairs(t) do total = total + v; t[k] = nil end
return total, next(t)

local a, b, c = {}, {}, {1, 2, 3}
a[1] = 1 a[2] = 2 a[4] = 4 b[2] = 2 b[3] = 3 b[4] = 4 c[5] = 5
return #a, #b, #c

local pending, taken = {}, 0
for i = 1, 3000 do pending["k" .. i] = true end
while next(pending) do
  pending[next(pending)], taken = nil, taken + 1
  if taken == 3000 then pending.k1, pending.k2 = true, true end
end
return taken

local queue, first, last, total = {}, 1, 0, 0
for i = 1, 5000 do
  last = last + 1; queue[last] = i
  if i % 3 > 0 then total = total + queue[first]; queue[first] = nil; first = first + 1 end
end
return total, first, last

local t = {}
t[0], t["1"], t[1.0] = "zero", "text", "one"
return t[-0], t["1"], t[1], t[nil], t[0/0]

return "010" + 0, "0x10" * 1, " 1e2 " - 1, "10" / "4", "7" % "4", "2" ^ "3", -"2", 1 .. 2, joined(1e15), joined(2^53), 2^54 .. ""

return -7 % 3, 7 % -3, 5.5 % 2, 2^3^2, -2^2, not 1 == 2, 1 .. 2 == "12", 1 + 2 * 3 - 4 / 2, 1 / -0, 10^-5 == 1e-5

return "a" < "b", "a" < "B", "" < "a", "10" < "9", "a\0b" < "a\0c", "é" > "z", 1 == "1", 0/0 == 0/0, not (0/0 < 1), 0/0 >= 1

local out = {}
for i = 1, 2, 0.25 do out[#out + 1] = i end
for i = 3, 1, -1 do local j = i; i = 0; out[#out + 1] = j end
return table.concat(out, " ")

local mt = {}
for _, name in ipairs{"add", "sub", "mul", "div", "mod", "pow", "concat"} do
  mt["__" .. name] = function(a, b) return name .. type(a) .. type(b) end
end
mt.__unm, mt.__call = function() return "unm" end, function(self, ...) return select("#", ...), ... end
local v = setmetatable({}, mt)
local function tail(...) return v(...) end
return v + 1, "1" - v, v * v, "x" / v, 2 % v, v ^ 2, -v, 1 .. 2 .. v, v .. 1 .. 2, v(1), tail(1, 2)

local mt = {__eq = function(a, b) return a.n == b.n end, __lt = function(a, b) return a.n < b.n end}
local a, b, c = setmetatable({n = 1}, mt), setmetatable({n = 1}, mt), setmetatable({n = 2}, mt)
return a == b, a ~= c, a < c, a > c, a <= b, a >= c, rawequal(a, b), a == {n = 1}

local log = {}
local base = setmetatable({[1e7] = "far"}, {__index = function(_, k) return k .. "?" end})
local t = setmetatable({}, {__index = base, __newindex = function(t, k, v) log[#log + 1] = k; rawset(t, k, v) end})
t[5], t.x = 1, 2
t[5], t.x = 3, 4
return t[5], t.x, t[1e7], t[6], t.y, table.concat(log, " ")

local store = {}
local t = setmetatable({}, {__newindex = store, __metatable = "locked", __tostring = function() return "T" end})
t[1], t.x = 1, 2
return t[1], store[1], store.x, getmetatable(t), tostring(t), (pcall(setmetatable, t, {})), getmetatable("").__index == string

local co = coroutine.create(function(a, b)
  local c, d = coroutine.yield(a + b)
  return coroutine.yield(c, d, coroutine.status(coroutine.running()))
end)
return show(coroutine.resume(co, 1, 2)), show(coroutine.resume(co, 3)), coroutine.status(co),
  show(coroutine.resume(co, nil, 5)), coroutine.status(co), show(coroutine.resume(co)), type(co)

local outer
outer = coroutine.create(function()
  return coroutine.wrap(function() return coroutine.status(outer), (coroutine.resume(outer)) end)()
end)
return coroutine.resume(outer)

local all, total = {}, 0
for i = 1, 5000 do all[i] = coroutine.wrap(function() coroutine.yield(i); return 1 end) end
for _ = 1, 2 do for _, step in ipairs(all) do total = total + step() end end
return total

local f = setfenv(function() y = x; return function() return x end end, {x = 1})
local function own() setfenv(1, {x = 2}); return x end
return f()(), getfenv(f).y, own(), y, getfenv() == _G

local items = {}
for i = 1, 3000 do items[i] = ("k%d = %d.5, 'v%d'"):format(i, i, i) end
local t, n = loadstring("local n = 0 local t = {" .. table.concat(items, ",") .. "} " ..
  "local function f() n = n + 0.25 end f() t.last = n t.k1 = ('x'):rep(2) return t, n")()
return #t, t[3000], t.k3000, t.k1, t.last, n

return loadstring("local t = {} t[1] = t return t" .. ("[1]"):rep(500) .. " == t, 7" .. (" % 5"):rep(500) .. ", 0" .. (" + 1"):rep(500))()

return [==[
a]]b]==], "\65\066\
\t\"", 0x10, 1e2, .5, 3., #"é" --[[ a
comment ]]

local seen = {}
local handler = setmetatable({}, {__call = function(_, ...) seen[#seen + 1] = select("#", ...) return true end})
local meta = {}
for name in ("add sub mul div mod pow unm concat eq lt le"):gmatch("%a+") do meta["__" .. name] = handler end
local a, b = setmetatable({}, meta), setmetatable({}, meta)
return a + 1, 1 - a, a * b, a / 2, a % 2, a ^ 2, -a, "x" .. a, a == b, a ~= b, a < b, a >= b, table.concat(seen)

local step = setmetatable({}, {__call = function(_, last, i) if i < last then return i + 1 end end})
local loop = setmetatable({}, {__call = function(self, n, ...) if n == 0 then return ... end return self(n - 1, ...) end})
local sum = 0
for i in step, 4, 0 do sum = sum + i end
return sum, select(2, pcall(loop, 3, "a")), loop(100000, "b", "c")

local zero, t = 0, {[0] = "zero", 1, a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9}
return 1 / (-zero + -zero), 1 / (zero * -1), t[-zero]

local a, b = setmetatable({}, {__lt = function() return true end}), setmetatable({}, {__lt = function() return true end})
return (pcall(function() return a < b end)), (pcall(function() return a < 1 end)), a <= a

local _ENV = {x = 1}
local function f(_ENV) return x, _ENV end
return _ENV.x, f(2)
