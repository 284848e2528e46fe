// Makes Jest or Vitest run a few named tests alone. Node loads it through NODE_OPTIONS, so it also works behind
// `npm test` and `make test`. belay copies it into a new folder for each such run, beside `only.json`.
const fs = require("fs");
const path = require("path");

const runner = /[\\/](jest|vitest)(\.[cm]?js)?$/.exec(process.argv[1] || "");

if (runner && process.env.BELAY_NARROWED !== __dirname) {
  process.env.BELAY_NARROWED = __dirname; // a runner that a test starts is left alone
  narrow(runner[1], JSON.parse(fs.readFileSync(path.join(__dirname, "only.json"), "utf8")));
}

// Each name is "file > group > test", or a file that did not load.
function narrow(name, tests) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const parts = tests.map((test) => test.split(" > "));
  const files = [...new Set(parts.map(([file]) => file))];
  const titles = parts.map(([, ...title]) => title.map(escaped).join("(?: >)? "));
  const hasOwnFilter = process.argv.some((word) => /^(-t|--testNamePattern|--test-name-pattern)(=|$)/.test(word));
  const filter = hasOwnFilter || titles.includes("") ? [] : [`--testNamePattern=(?:${titles.join("|")})`];

  const isCommand = name === "vitest" && process.argv[2] === "run";
  const patterns = name === "jest" ? files.map(escaped) : files;
  if (name === "vitest" && !isCommand && !(process.argv[2] || "-").startsWith("-")) return;
  process.argv.splice(isCommand ? 3 : 2, 0, ...patterns, ...filter);

  fs.writeFileSync(path.join(__dirname, "narrowed"), "");
  // Never pass, or whatever follows in the check would take part of the suite for the whole.
  process.on("exit", (code) => {
    process.exitCode = code || 1;
  });
}
