doc: One row per call of an API or a module in an msProbe dump.
grain: [rank, step, name]
columns:
  step: {doc: "Training step, from 0."}
  position: {type: BIGINT, doc: "Order of completion within the rank's step. It is the only clock that such a dump has."}
  name: {type: VARCHAR, doc: "The call as msProbe names it, such as Functional.gelu.1.forward."}
  api: {type: VARCHAR, doc: The name without its number and direction.}
  number: {type: BIGINT, doc: Which call of that API in the step it is; a backward call has its forward's.}
  direction: {type: VARCHAR, doc: "forward, backward or parameters_grad."}
  is_module: {type: BOOLEAN, doc: A module's call rather than an API's.}
  module: {type: VARCHAR, doc: "Path of the module that it is or runs in, such as blocks.1.mlp.act; NULL at level L1."}
  parent: {type: VARCHAR, doc: The module call that an API's forward call ran in.}
  exchange: {type: VARCHAR, doc: "Of communication: collective, send or receive."}
  channel: {type: VARCHAR, doc: Equal on the ranks that take part in it; NULL where the dump does not say which do.}
  source: {type: VARCHAR, doc: "File and line of the innermost frame outside the framework; a backward call has its forward's."}
  code: {type: VARCHAR, doc: The text of that line.}
  stack: {type: VARCHAR, doc: "All frames, innermost first, one a line."}
  is_nan: {type: BOOLEAN, doc: "Of the task nan_check: the device's status register showed a NaN or an overflow after the call."}
