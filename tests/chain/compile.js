// Prints the creation code of each contract in StandIns.sol, as JSON.
const fs = require("fs");
const solc = require("solc");

const input = {
  language: "Solidity",
  sources: { "StandIns.sol": { content: fs.readFileSync(`${__dirname}/StandIns.sol`, "utf8") } },
  settings: { evmVersion: "cancun", outputSelection: { "StandIns.sol": { "*": ["evm.bytecode.object"] } } },
};
const read = (path) => ({ contents: fs.readFileSync(`${__dirname}/node_modules/${path}`, "utf8") });
const { errors = [], contracts } = JSON.parse(solc.compile(JSON.stringify(input), { import: read }));
const fatal = errors.find((error) => error.severity === "error");
if (fatal) throw new Error(fatal.formattedMessage);
const codes = Object.entries(contracts["StandIns.sol"]).map(([name, { evm }]) => [name, `0x${evm.bytecode.object}`]);
console.log(JSON.stringify(Object.fromEntries(codes)));
