# What to do about each of the advisor's findings.
fix_slow_device:
  en: Check the device's health and temperature with npu-smi, and whether another process uses it. If it stays slow, replace the node.
  zh: 用 npu-smi 检查该设备的健康状态和温度，并确认没有其他进程占用；若仍然偏慢，请更换节点。
fix_clock: {en: "Check the device's cooling and power limit with npu-smi, or move the job off it.", zh: 用 npu-smi 检查该设备的散热和功耗上限，或将作业迁出。}
fix_link: {en: "Check this rank's ports, cables and error counters, with hccn_tool for RDMA or npu-smi for HCCS.", zh: 检查该 rank 的端口、线缆和错误计数（RDMA 用 hccn_tool，HCCS 用 npu-smi）。}
fix_network: {en: "Measure the fabric with hccl_test, and check the switches for congestion and flow control.", zh: 用 hccl_test 测量网络，并检查交换机的拥塞与流控配置。}
fix_uneven: {en: "Batch by length or pack sequences to equal cost; with experts, balance the router's load.", zh: 按长度分批或将序列打包为等量负载；若使用专家层，请均衡路由负载。}
fix_uncaptured:
  en: Capture all ranks over several steps. A wait that only the first step has is the profiler starting late on them, and costs training nothing.
  zh: 请采集全部 rank 的多个迭代。若只有第一个迭代存在等待，则是这些 rank 的采集启动较晚，并不影响训练。
fix_waiting: {en: "See in the table wait_chain who is waited for, and overlap these collectives with computing.", zh: 在 wait_chain 表中查看被等待的 rank，并让这些集合通信与计算重叠。}
fix_bubble:
  en: Double the micro-batches of a step or interleave two virtual stages, which halves the bubble. tracelake plan compares layouts.
  zh: 将每个迭代的 micro-batch 数加倍，或交错两个虚拟 stage，可使气泡减半。可用 tracelake plan 比较各种并行方案。
fix_split:
  en: "Split the layers {split:list} in place of {present:list}, from stage 0 on."
  zh: "从 stage 0 起，将各 stage 的层数由 {present:list} 改为 {split:list}。"
fix_stage_finer:
  en: "No split of whole layers beats {present:list}. Move {move:percent} of this stage's work another way, such as by recomputing less on it."
  zh: "按整层划分无法优于 {present:list}。请用其他方式（如减少该 stage 的重计算）转移其 {move:percent} 的工作量。"
fix_stage:
  en: "Move {move:percent} of this stage's work to the others. For a split in layers, capture every stage and give --set num_layers=N."
  zh: "将该 stage {move:percent} 的工作量移至其他 stage。如需按层的划分，请采集所有 stage 并指定 --set num_layers=N。"
fix_dataloader:
  en: Raise num_workers, set pin_memory and persistent_workers, and keep the data on a local disk. tracelake affinity gives the loaders CPUs near the device.
  zh: 增大 num_workers，开启 pin_memory 和 persistent_workers，并把数据放在本地磁盘。可用 tracelake affinity 为加载进程分配靠近设备的 CPU。
fix_gc: {en: "Call gc.freeze() after set-up, or gc.disable() and collect on all ranks in the same step.", zh: 初始化后调用 gc.freeze()；或调用 gc.disable()，并让所有 rank 在同一迭代手动回收。}
fix_silent:
  en: Profile again with gc_detect_threshold=1 and with_stack=True to see what runs. If nothing does, the process lost its CPU; see tracelake affinity.
  zh: 以 gc_detect_threshold=1 和 with_stack=True 重新采集。若仍无记录，则是进程失去了 CPU，可使用 tracelake affinity。
fix_compiling:
  en: Call torch_npu.npu.set_compile_mode(jit_compile=False) and set torch_npu.npu.config.allow_internal_format = False, so that prebuilt kernels run.
  zh: 调用 torch_npu.npu.set_compile_mode(jit_compile=False) 并设置 torch_npu.npu.config.allow_internal_format = False，以使用预编译算子。
fix_synchronising:
  en: Take .item(), .cpu() and prints of tensors out of the step, copy with non_blocking=True, and leave ASCEND_LAUNCH_BLOCKING unset.
  zh: 将 .item()、.cpu() 和张量打印移出迭代，拷贝时使用 non_blocking=True，且不要设置 ASCEND_LAUNCH_BLOCKING。
fix_memory:
  en: Remove calls of empty_cache(), and set PYTORCH_NPU_ALLOC_CONF=expandable_segments:True. If memory is nearly full, use less.
  zh: 去掉 empty_cache() 调用，并设置 PYTORCH_NPU_ALLOC_CONF=expandable_segments:True；若内存接近用满，请降低占用。
fix_syncbn: {en: "Use plain BatchNorm if each rank's batch is large enough, or synchronise within a host only.", zh: 若单 rank 的 batch 足够大，请改用普通 BatchNorm，或仅在节点内同步。}
fix_host_bound:
  en: Bind each rank to CPUs near its device (tracelake affinity plans it), set TASK_QUEUE_ENABLE=2, and launch fewer, larger kernels.
  zh: 将各 rank 绑定到靠近其设备的 CPU（可用 tracelake affinity 规划），设置 TASK_QUEUE_ENABLE=2，并减少小算子的下发。
fix_env_blocking: {en: "Unset it: it is for debugging, and makes the host wait for every kernel.", zh: 请取消设置：它仅用于调试，会使 host 等待每个算子完成。}
fix_env_logging: {en: "Set it to 3, so that only errors are logged.", zh: 请设为 3，仅记录错误日志。}
fix_env_hccl: {en: Unset it unless it was chosen for this network., zh: 除非是针对当前网络特意配置的，否则请取消设置。}
fix_env_aclnn_cache: {en: "If shapes vary, set it to 100000, so that more prepared operators are kept.", zh: 若 shape 多变，请设为 100000，以缓存更多算子信息。}
fix_env_host_cache: {en: "If shapes vary, set it to 20, which trades host memory for faster launches.", zh: 若 shape 多变，请设为 20，以 host 内存换取更快的下发。}
fix_env_allocator: {en: "Add expandable_segments:True, which lessens fragmentation.", zh: "请加入 expandable_segments:True，以减少内存碎片。"}
fix_fused_api: {en: "Call {subject} instead, and check that the loss is unchanged.", zh: "改用 {subject}，并确认 loss 不变。"}
fix_transdata:
  en: Set torch_npu.npu.config.allow_internal_format = False, or cast the weights once with torch_npu.npu_format_cast.
  zh: 设置 torch_npu.npu.config.allow_internal_format = False，或用 torch_npu.npu_format_cast 一次性转换权重格式。
fix_cast: {en: Keep tensors in one data type from one operator to the next., zh: 让相邻算子之间的张量保持同一数据类型。}
fix_transpose: {en: "Keep tensors in the order that the next operator reads, and drop needless contiguous() calls.", zh: 按后续算子读取的顺序存放张量，并去掉多余的 contiguous()。}
fix_aicpu: {en: "Give it a data type that the AI Core supports, such as float32 or int32, or use an equivalent operator.", zh: 改用 AI Core 支持的数据类型（如 float32、int32），或换用等价算子。}
fix_aicpu_double: {en: "Its inputs are float64, which the AI Core lacks. Make them float32.", zh: 其输入为 AI Core 不支持的 float64，请改为 float32。}
fix_aicpu_index: {en: "Replace the indexing with index_select, torch.where or a product with a mask.", zh: 用 index_select、torch.where 或与掩码相乘来代替索引操作。}
fix_dynamic: {en: "If the shapes never change, try graph mode, which tiles once. If they do, this is as it should be.", zh: 若 shape 固定，可尝试图模式以只做一次 tiling；若 shape 多变，则属正常。}
fix_blocks: {en: "Give it more work a call, or tile it into a multiple of {cores} blocks.", zh: "增大单次调用的数据量，或将其切分为 {cores} 的整数倍个 block。"}
fix_unbound: {en: "Give it larger inputs or tune its tiling. Profile it with msprof op, and give that folder to tracelake run.", zh: 增大输入或调优 tiling。可用 msprof op 采集该算子，再交给 tracelake run 分析。}
fix_matmul_shape: {en: Pad the last dimension of both operands to a multiple of 512 bytes., zh: 将两个输入的最后一维补齐到 512 字节的整数倍。}
fix_matmul_bound: {en: "Raise the micro-batch, or merge products that share an input, so that loaded data is used more.", zh: 增大 micro-batch，或合并共享输入的矩阵乘，以提高数据复用。}
fix_attention_shape: {en: Pad the head size and the sequence length to multiples of 128., zh: 将 head 维度和序列长度补齐到 128 的整数倍。}
fix_attention: {en: "Pass a causal mask through sparse_mode, and give each call more heads or a larger batch.", zh: 通过 sparse_mode 传入因果掩码，并增大单次调用的 head 数或 batch。}
fix_memory_bound: {en: "Only moving less helps: use a narrower data type, or fuse it with its neighbours.", zh: 只有减少搬运才有效：使用更窄的数据类型，或与相邻算子融合。}
fix_fusible: {en: "Replace the chain with a fused torch_npu operator, or compile that code with torch.compile.", zh: 用 torch_npu 的融合算子替换该序列，或用 torch.compile 编译这段代码。}
fix_packet: {en: "Merge them: raise the gradient bucket size or the micro-batch, or shard less.", zh: 合并通信：增大梯度 bucket 或 micro-batch，或减少切分。}
fix_retry: {en: "Look for dropped packets with hccn_tool, and check that HCCL_RDMA_TC and HCCL_RDMA_SL match the switches.", zh: 用 hccn_tool 检查丢包，并确认 HCCL_RDMA_TC 和 HCCL_RDMA_SL 与交换机配置一致。}
fix_contention: {en: "They share memory bandwidth. Time the step with this overlap turned off, and keep the faster.", zh: 两者争用内存带宽。请对比关闭该重叠后的迭代耗时，取较快者。}
fix_unaligned: {en: Pad the buffer so that each member's part is a multiple of 512 bytes., zh: 补齐缓冲区，使每个成员的分片为 512 字节的整数倍。}
fix_own: {en: "{action}", zh: "{action}"}
fix_own_test: {en: "See what the model {test} measures.", zh: "请查看模型 {test} 的度量内容。"}
fix_maybe_more_work:
  en: First check whether this rank has more work, such as longer inputs or the output layer. A capture with kernel shapes tells that from a slow device.
  zh: 先确认该 rank 的工作量是否更大，例如输入更长或承担输出层。带算子 shape 的采集可以将其与慢设备区分开。
fix_device_class:
  en: Run the job on devices of one class, or give the slower ones less work.
  zh: 在同一类设备上运行作业，或给较慢的设备分配更少的工作。
fix_slow_host:
  en: See what else runs on this rank's CPUs, and whether its process is bound to other cores or memory than its peers' are.
  zh: 检查该 rank 所在 CPU 上还运行着什么，以及其进程绑定的核或内存是否与同类 rank 不同。
