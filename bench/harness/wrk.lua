-- Repeats one request for a time, then waits for the open ones, so that all CPU spent belongs to
-- a counted answer. Arguments: seconds, the mark of a right answer, the request with "@call@" as its id.
local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds, nanoseconds; } moment;
  int clock_gettime(int clock, moment *out);
  int getpid(void);
  int kill(int pid, int signal);
]])
local MONOTONIC, SIGINT, FIRST_ID = 1, 2, 10000000
local moment = ffi.new("moment")

local function now()
  ffi.C.clock_gettime(MONOTONIC, moment)
  return tonumber(moment.seconds) + tonumber(moment.nanoseconds) / 1e9
end

local seconds, mark, before, after, began, thread
local sent = -1 -- wrk asks for one request that it only inspects.
answered, wrong, elapsed, example = 0, 0, 0, ""

function setup(only) thread = only end

function init(args)
  seconds, mark = tonumber(args[1]), args[2]
  before, after = args[3]:match('^(.*)"@call@"(.*)$')
  before = before or args[3]
end

function request()
  if sent == 0 then began = now() end
  if began and now() - began > seconds then return "" end
  sent = sent + 1
  return after and before .. (FIRST_ID + sent) .. after or before
end

function response(status, _, body)
  answered = answered + 1
  if status ~= 200 or not body:find(mark, 1, true) or body:find('"isError":true', 1, true) then
    wrong, example = wrong + 1, status .. " " .. body:sub(1, 300)
  end
  local passed = now() - began
  if answered == sent and passed > seconds then
    elapsed = passed
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT)
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print("result", thread:get("answered"), thread:get("elapsed"), latency:percentile(99), failed,
    thread:get("example"))
end
