local s = "hello"
return s:sub(2), s:sub(-3, -2), s:sub(0), s:sub(4, 2), s:sub(-9, 9), s:sub(2.9, "3"), s:byte(), s:byte(9), s:byte(-2, -1)

return ("ab"):rep("2"), ("x"):rep(-1), (""):rep(1e6), ("aÉz"):lower(), ("abc"):reverse(), string.len(1.5), string.char(72, 0, 255)

return ("a.b"):find(".", 1, true), ("abc"):find("", 10), ("abc"):find("c", 10, true), ("abc"):find("b", -2), ("a+b"):find("+")

return ("abc"):gsub("", "-"), ("a b"):gsub("%w*", "x"), ("abc"):gsub("b", "%-"), ("aaa"):gsub("^a", "b"), ("x"):gsub("x", 0.5)

return #("a"):rep(2e6):match("^(.-)$"), select(2, ("ab"):rep(5e5):gsub("a", "%0%0")), #("a"):rep(2e6):match("a*")

return ("%5s|%-5s|%.2s|%q|%%|%5.1f|%i"):format("a", 1.5, "xyz", 'a"\n\\', "2.25", 3.9)

return ("%d"):format(2^53), ("%.3f"):format(1e15 + 0.5), ("%.0f %.0f"):format(0.5, 1.5)

return tonumber("ff", 16), tonumber(" 10 ", 2), tonumber("8", 8), tonumber(""), tonumber("1 2"), tonumber(nil), tonumber({}), tonumber(10, 16)

return select(-1, 1, 2, 3), select(2, 1, 2, 3), select("#"), select(4, 1, 2, 3), (pcall(select, 0))

local t = {}
for i = 1, 7000 do t[i] = i end
return select("#", unpack(t)), math.max(unpack(t)), unpack({1, 2, 3}, -1, 1)

local t = {1, 2, 3}
table.insert(t, 7, "far")
table.insert(t, "1", 0)
return t[7], t[8], t[1], table.concat({1}), table.concat({}, "x"), table.concat({1, 2, 3}, ", ", 2), table.getn({1, 2})

local rows = {}
for i = 1, 200 do rows[i] = {id = i, key = i * 7 % 5} end
table.sort(rows, function(a, b) return a.key < b.key end)
for i, row in ipairs(rows) do rows[i] = row.id end
return table.concat(rows, " ")

local pieces, i = {"return ", "1 + ", "2"}, 0
return load(function() i = i + 1; return pieces[i] end)(), loadstring("return ...")(4), (loadstring("x ="))

package.preload.answer = function(name) return {name = name} end
return require("answer").name, require("answer") == package.loaded.answer, require("string") == string, (pcall(require, "absent"))

local name = os.tmpname()
local f = assert(io.open(name, "w"))
f:write("one\n", 2, "\n\nlast")
f:close()
f = assert(io.open(name, "a+"))
f:write("!")
f:seek("set")
local first, lines = f:read(), {}
f:close()
for line in io.lines(name) do lines[#lines + 1] = line end
return first, table.concat(lines, "|"), io.type(f), io.type(io.stdout), io.type(1), tostring(f), os.remove(name), (io.open(name))

local name = os.tmpname()
io.output(name)
io.write("return 1 + ", 1)
io.close()
io.output(io.stdout)
io.input(name)
local f = io.open(name)
return io.read(6), dofile(name), loadfile(name)(), show(f:write("x")), os.rename(name, name .. "2"), os.remove(name .. "2")

return io.open("absent.txt")

return os.time{year = 2024, month = 2, day = 30}, os.difftime(10, 4), os.date("!%Y-%m-%dT%H:%M:%SZ", 0), type(os.clock()), os.date("!", 0)

local low, high = math.huge, -math.huge
for _ = 1, 1000 do local n = math.random(-2, 3); low, high = math.min(low, n), math.max(high, n) end
return low, high, math.random() < 1, math.ldexp(1, 4), math.pow(2, 0.5), math.log10(1000), math.floor(-0.5), math.pi

table.insert(package.loaders, function(name) return name == "made.up" and function(...) return {...} end or "\n\tnot made up" end)
local _, message = pcall(require, "absent")
return require("made.up")[1], message:find("not made up") ~= nil

package.preload["old.style"] = loadstring("module(..., package.seeall) function twice(n) return math.abs(n) * 2 end")
return require("old.style").twice(-2), old.style._NAME, old.style._PACKAGE, twice
