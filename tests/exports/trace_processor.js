// node trace_processor.js FOLDER TRACE QUERY: loads a trace into Perfetto's own trace processor, the WebAssembly build
// in FOLDER, and prints the one text that the query gives. The build expects a web worker, which this stands in for.
const fs = require("fs");
const vm = require("vm");
const [folder, trace, query] = process.argv.slice(2);

class XMLHttpRequest {
  open(_, name) { this.name = name; }
  send() { this.response = new Uint8Array(fs.readFileSync(`${folder}/${this.name.split("/").pop()}`)).buffer; }
}
Object.assign(globalThis, { self: globalThis, XMLHttpRequest, WorkerGlobalScope: class {}, importScripts() {} });
globalThis.location = { href: "http://localhost/engine_bundle.js" };
const node = process;
globalThis.process = undefined;
vm.runInThisContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"));

// Protocol buffers: a number, and a field that holds bytes.
const number = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...number(n >>> 7)]);
const field = (id, bytes) => Buffer.concat([Buffer.from([...number((id << 3) | 2), ...number(bytes.length)]), bytes]);
const [APPEND, FINISH, QUERY] = [1, 2, 3];

setTimeout(() => {
  const replies = [];
  const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
  self.onmessage({ data: port });
  const call = (method, ...fields) => port.onmessage({ data: field(1, Buffer.concat([Buffer.from([16, method]), ...fields])) });
  call(APPEND, field(101, fs.readFileSync(trace)));
  call(FINISH);
  call(QUERY, field(103, field(1, Buffer.from(`SELECT char(1, 1) || (${query}) || char(2, 2) AS answer`))));
  const said = Buffer.concat(replies).toString();
  const answer = /\x01\x01(\{[^\x02]*)\x02\x02/.exec(said);
  node.stdout.write(answer ? answer[1] : said);
  node.exitCode = answer ? 0 : 1;
});
