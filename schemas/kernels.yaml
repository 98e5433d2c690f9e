doc: One row per compute kernel or communication operator that ran on a device.
grain: [rank, kernel_id]
columns:
  kernel_id:
  step: {csv: Step Id}
  name: {type: VARCHAR, doc: Name as the profiler wrote it., csv: [Name, Op Name], db: ["s:name", "s:opName"]}
  op_type: {type: VARCHAR, doc: "Operator type; at level 0, only where the name spells it.", csv: [Type, OP Type], db: "s:opType"}
  core:
    type: VARCHAR
    doc: "What ran it: AI_CORE, AI_VECTOR_CORE, MIX_AIC, MIX_AIV, AI_CPU, COMMUNICATION and others; NULL if unrecorded."
    csv: [Accelerator Core, Task Type]
    db: "s:taskType"
  is_communication: {type: BOOLEAN, doc: "A communication operator, whose duration includes waiting for its peers."}
  start_ns: {required: true, csv: [Start Time(us), Task Start Time(us)], db: startNs}
  duration_ns: {required: true, csv: [Duration(us), Task Duration(us)], db: endNs - startNs}
  device: {csv: Device_id, db: deviceId}
  stream: {csv: Stream ID, db: streamId}
  task_id: {type: BIGINT, doc: Task number on its stream; numbers are reused., csv: Task ID, db: taskId}
  model_id: {type: BIGINT, doc: Graph that the kernel belongs to., csv: Model ID, db: modelId}
  context_id: {type: BIGINT, doc: Sub-task number within a mixed kernel., csv: Context ID, db: contextId}
  blocks: {type: BIGINT, doc: Cores used on the main unit., csv: [Block Num, Block Dim], db: [blockNum, blockDim]}
  mix_blocks:
    type: BIGINT
    doc: Cores used on the second unit by a mixed kernel.
    csv: [Mix Block Num, Mix Block Dim]
    db: [mixBlockNum, mixBlockDim]
  op_state: {type: VARCHAR, doc: Compiled for a dynamic or a static shape., csv: OP State, db: "s:opState"}
  hf32: {type: BOOLEAN, doc: Ran in HF32 precision., csv: HF32 Eligible, db: "s:hf32Eligible"}
  input_shapes:
    type: VARCHAR
    doc: "Tensors are split by `;` and dimensions by `,`. An empty item is a scalar or an absent input."
    csv: Input Shapes
    db: "s:inputShapes"
  input_types: {type: VARCHAR, doc: "Data types, split by `;`.", csv: Input Data Types, db: "s:inputDataTypes"}
  input_formats: {type: VARCHAR, doc: "Memory layouts, split by `;`.", csv: Input Formats, db: "s:inputFormats"}
  output_shapes: {type: VARCHAR, doc: As `input_shapes`., csv: Output Shapes, db: "s:outputShapes"}
  output_types: {type: VARCHAR, doc: As `input_types`., csv: Output Data Types, db: "s:outputDataTypes"}
  output_formats: {type: VARCHAR, doc: As `input_formats`., csv: Output Formats, db: "s:outputFormats"}
  group_key:
  data_type: {type: VARCHAR, doc: Type of the elements communicated., db: "ENUM_HCCL_DATA_TYPE:dataType"}
  element_count: {type: BIGINT, doc: Elements communicated., db: count}
  algorithm: {type: VARCHAR, doc: Algorithm of a collective., db: "s:algType"}
  connection_id: {db: connectionId}
  issued_ns:
  issue_thread:
  launched_by: {type: VARCHAR, doc: The innermost framework operator that launched it.}
  launch_thread: {type: BIGINT, doc: Thread of that operator in `framework_calls`.}
  launch_ns: {type: BIGINT, doc: Start of that operator in `framework_calls`.}
  # Counters. A database lists them by the same names, with times in ns. Chips with one kind of core have no prefix.
  aic_ns: {type: BIGINT, doc: Mean time on a cube core., csv: [aicore_time(us), aic_total_time]}
  aic_cycles: {type: BIGINT, doc: Cycles summed over cube cores., csv: [aic_total_cycles, total_cycles]}
  aiv_ns: {type: BIGINT, doc: Mean time on a vector core., csv: [aiv_time(us), aiv_total_time]}
  aiv_cycles: {type: BIGINT, doc: Cycles summed over vector cores., csv: aiv_total_cycles}
  aic_mac_ratio:
    type: DOUBLE
    doc: Share of `aic_ns` spent multiplying matrices.
    csv: [aic_mac_ratio, mac_ratio, mac_exe_ratio]
  aic_scalar_ratio:
    type: DOUBLE
    doc: Share of `aic_ns` spent in scalar instructions.
    csv: [aic_scalar_ratio, scalar_ratio, scalar_exe_ratio]
  aic_mte1_ratio:
    type: DOUBLE
    doc: Share of `aic_ns` spent moving L1 to L0.
    csv: [aic_mte1_ratio, mte1_ratio, mte1_exe_ratio]
  aic_mte2_ratio:
    type: DOUBLE
    doc: Share of `aic_ns` spent loading from memory.
    csv: [aic_mte2_ratio, mte2_ratio, mte2_exe_ratio]
  aic_fixpipe_ratio:
    type: DOUBLE
    doc: Share of `aic_ns` spent writing results out.
    csv: [aic_fixpipe_ratio, fixpipe_ratio, fixpipe_exe_ratio]
  aiv_vec_ratio:
    type: DOUBLE
    doc: Share of `aiv_ns` spent in vector instructions.
    csv: [aiv_vec_ratio, vec_ratio, vec_exe_ratio]
  aiv_scalar_ratio: {type: DOUBLE, doc: Share of `aiv_ns` spent in scalar instructions., csv: aiv_scalar_ratio}
  aiv_mte2_ratio: {type: DOUBLE, doc: Share of `aiv_ns` spent loading from memory., csv: aiv_mte2_ratio}
  aiv_mte3_ratio:
    type: DOUBLE
    doc: Share of `aiv_ns` spent storing to memory.
    csv: [aiv_mte3_ratio, mte3_ratio, mte3_exe_ratio]
  aic_icache_miss_rate:
    type: DOUBLE
    doc: Instruction cache misses of the cube cores.
    csv: [aic_icache_miss_rate, icache_miss_rate]
  aiv_icache_miss_rate: {type: DOUBLE, doc: Instruction cache misses of the vector cores., csv: aiv_icache_miss_rate}
  cube_utilization:
    type: DOUBLE
    doc: Share of all cube cores' time that it used; text only.
    csv: cube_utilization(%)
