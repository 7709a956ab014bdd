local lu = require("luaunit")
lu.assertEquals({1, {a = 2}}, {1, {a = 2}})
lu.assertAlmostEquals(0.1 + 0.2, 0.3, 1e-9)
lu.assertErrorMsgContains("boom", error, "boom")
return lu.prettystr({1, "two", {x = true}}), (select(2, pcall(lu.assertEquals, {1, 2}, {1, 3})):gsub("^.-FAILURE", ""))

local lu = require("luaunit")
local suite = {testGood = function() lu.assertTrue(true) end, testBad = function() lu.assertNil(1) end, testBroken = function() return nil + 1 end}
local runner = lu.LuaUnit.new()
runner:setOutputType("nil")
runner:runSuiteByInstances({{"Suite", suite}})
return runner.result.runCount, runner.result.failureCount, runner.result.errorCount

local json = require("dkjson")
return json.encode({a = {1, 2.5, "é\n"}, b = json.null}, {keyorder = {"a", "b"}, indent = true}), deep(json.decode('{"x": [1e3, "\\u00e9"]}'))

local t = setmetatable({1, 2, name = "a", [{}] = print}, {__index = {}})
t.self = t
return require("inspect")(t)

local parser = require("argparse")("tool")
parser:argument("input")
parser:option("-n --count"):convert(tonumber)
parser:flag("-v"):count("*")
return deep(parser:parse{"file", "--count=3", "-vv"}), parser:get_help()

local basexx = require("basexx")
return basexx.to_base32("hello"), basexx.from_base64("aGk="), basexx.to_z85("abcd"), basexx.to_hex("\255")

local heap, out = require("binaryheap").minHeap(), {}
for i = 1, 50 do heap:insert(i * 37 % 101) end
while heap:peek() do out[#out + 1] = heap:pop() end
return table.concat(out, " ")

return require("markdown")("# Title\n\n* one *two*\n* [link](/a)\n\n    code <b>\n")

local M = require("moses")
return deep(M.groupBy(M.range(1, 9), function(n) return n % 3 end)), M.chain({3, 1, 2}):map(function(n) return n * n end):sum():value()

local List, pretty, stringx = require("pl.List"), require("pl.pretty"), require("pl.stringx")
return tostring(List.range(1, 9):filter(function(n) return n % 2 == 1 end):map("|x| x * x")), deep(pretty.read("{a = {1, 2}}")),
  pretty.write({1, {2}}, ""), deep(stringx.split("a b  c"))

local Animal = require("pl.class")()
function Animal:_init(name) self.name = name end
local Cat = require("pl.class")(Animal)
function Cat:_init(name) self:super(name .. "!") end
return Cat("Tom").name, Cat("Tom"):is_a(Animal), require("pl.template").substitute("# for i = 1, n do\n$(i)\n# end\n", {n = 2})

local doc = require("pl.xml").basic_parse("<a k='v'><b>text</b></a>")
local tokens = {}
for kind, value in require("pl.lexer").lua("local x = 0x10 -- note") do tokens[#tokens + 1] = kind .. ":" .. value end
return doc.attr.k, doc[1][1], table.concat(tokens, " "), deep(require("pl.comprehension").new()("x^2 for x = 1, 3")())
