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
  en: Raise num_workers, set pin_memory and persistent_workers, and keep the data on a local disk.
  zh: 增大 num_workers，开启 pin_memory 和 persistent_workers，并把数据放在本地磁盘。
fix_gc: {en: "Call gc.freeze() after set-up, or gc.disable() and collect on all ranks in the same step.", zh: 初始化后调用 gc.freeze()；或调用 gc.disable()，并让所有 rank 在同一迭代手动回收。}
fix_silent:
  en: Profile again with gc_detect_threshold=1 and with_stack=True to see what runs. If nothing does, the process lost its CPU; see tracelake affinity.
  zh: 以 gc_detect_threshold=1 和 with_stack=True 重新采集。若仍无记录，则是进程失去了 CPU，可使用 tracelake affinity。
fix_compiling:
  en: Call torch_npu.npu.set_compile_mode(jit_compile=False) and set torch_npu.npu.config.allow_internal_format = False, so that prebuilt kernels run.
  zh: 调用 torch_npu.npu.set_compile_mode(jit_compile=False) 并设置 torch_npu.npu.config.allow_internal_format = False，以使用预编译算子。
fix_synchronising:
  en: Take .item(), .cpu() and prints of tensors out of the step, and copy from pinned memory with non_blocking=True.
  zh: 将 .item()、.cpu() 和张量打印移出迭代，并从锁页内存以 non_blocking=True 拷贝。
fix_memory:
  en: Remove calls of empty_cache(), and set PYTORCH_NPU_ALLOC_CONF=expandable_segments:True. If memory is nearly full, use less.
  zh: 去掉 empty_cache() 调用，并设置 PYTORCH_NPU_ALLOC_CONF=expandable_segments:True；若内存接近用满，请降低占用。
fix_syncbn: {en: "Use plain BatchNorm if each rank's batch is large enough, or synchronise within a host only.", zh: 若单 rank 的 batch 足够大，请改用普通 BatchNorm，或仅在节点内同步。}
fix_fewer_operators:
  en: "Launch fewer, larger kernels: fuse operators, raise the batch, or capture the step in a graph."
  zh: 减少下发次数、增大单个算子：融合算子、增大 batch，或将迭代捕获为图。
fix_eager_operators:
  en: >-
    Launch fewer, larger kernels: fuse operators, raise the batch, or capture the step in a graph. If you stay in eager mode,
    TASK_QUEUE_ENABLE=2 moves part of each operator to a second thread; graph capture refuses that value.
  zh: 减少下发次数、增大单个算子：融合算子、增大 batch，或将迭代捕获为图。若保持单算子模式，TASK_QUEUE_ENABLE=2 可将部分工作移到第二个线程；图捕获不支持该取值。
fix_outside_graph: {en: "Move more of the step into its graph, and prepare the next step while the device runs this one.", zh: 将迭代的更多部分放入图中，并在设备执行当前迭代时准备下一个迭代。}
fix_late_queue: {en: "Give the process CPUs of its own near its device. tracelake affinity plans that.", zh: 为该进程分配靠近设备的专用 CPU，可用 tracelake affinity 规划。}
fix_unseen_host:
  en: "Launch fewer, larger kernels. To see which calls hold the device up, profile with ProfilerActivity.CPU and with_stack=True, and keep the trace."
  zh: 减少下发次数、增大单个算子。如需查看是哪些调用拖住设备，请开启 ProfilerActivity.CPU 和 with_stack=True 采集，并保留 trace。
fix_unseen_host_msprof:
  en: "Launch fewer, larger kernels. To see which calls hold the device up, use the framework's profiler, or msprof with --ascendcl=on --runtime-api=on."
  zh: 减少下发次数、增大单个算子。如需查看是哪些调用拖住设备，请使用框架的 profiler，或在 msprof 中指定 --ascendcl=on --runtime-api=on。
fix_first_call: {en: "Call it once before you time or capture the job, and keep its compiler's cache between runs.", zh: 在计时或采集之前先调用一次，并在多次运行之间保留编译缓存。}
fix_device_stall:
  en: "Look for another process on the device, a wait for an event that is recorded late, or kernels that the profiler dropped. If a second capture lacks the gap, it was the profiler's."
  zh: 检查设备上是否有其他进程、是否在等待较晚记录的事件，或 profiler 是否丢失了算子。若再次采集时没有该间隙，则是 profiler 所致。
fix_on_cpu: {en: "If it falls back for lack of support, use an operator that the device has. Else call it less, or outside the step.", zh: 若因设备不支持而回退到 CPU，请改用设备支持的算子；否则请减少调用，或将其移出迭代。}
fix_slow_call: {en: "Make that call cheaper, or move it out of the step or to another thread.", zh: 降低该调用的开销，或将其移出迭代或移到其他线程。}
fix_graph_gaps: {en: "Put fewer, larger kernels and fewer waits between streams into the graph.", zh: 减少图中的算子数量和流间等待。}
fix_copies:
  en: "Copy less, or start each copy earlier on a stream of its own, from pinned memory with non_blocking=True."
  zh: 减少拷贝，或在独立的流上从锁页内存以 non_blocking=True 提前发起拷贝。
fix_overlap: {en: "Start them sooner and asynchronously, so that they overlap computing, or move less.", zh: 提前以异步方式发起，使其与计算重叠，或减少传输量。}
fix_data_parallel:
  en: "Overlap them with the passes, in buckets. In Megatron that is --overlap-grad-reduce and --overlap-param-gather."
  zh: 分桶并与前向、反向计算重叠。在 Megatron 中即 --overlap-grad-reduce 和 --overlap-param-gather。
fix_tensor_parallel: {en: "Overlap them with their products in fused kernels (MC2), or use less tensor parallelism.", zh: 用通算融合算子（MC2）使其与矩阵乘重叠，或降低张量并行度。}
fix_tied_embedding:
  en: "The first and last stages add up the gradient of their shared embedding. Untie it if the model allows, or take more micro-batches a step."
  zh: 首尾两个 stage 需要累加共享 embedding 的梯度。若模型允许可解除共享，或增加每个迭代的 micro-batch 数。
fix_stalled_collective:
  en: "No captured member came late. Look in the communication library's log for a retry, a time-out or a link that is set up anew, and capture any other members."
  zh: 已采集的成员均未迟到。请在通信库日志中查找重传、超时或链路重建，并采集其余成员（如有）。
fix_long_collective:
  en: "See what it moves, and whether a member comes late: capture all ranks with sizes. If only the first step has it, it is set-up and costs little."
  zh: 查看其传输的数据以及是否有成员迟到：请采集全部 rank 并记录大小。若只出现在第一个迭代，则属于初始化，影响不大。
fix_output_layer: {en: "Shard the output layer over more ranks, or give its stage fewer layers.", zh: 将输出层切分到更多 rank，或减少其所在 stage 的层数。}
fix_unfused_loss:
  en: "Use a fused cross entropy, which passes over the logits once in each direction. In Megatron that is --cross-entropy-loss-fusion."
  zh: 使用融合的交叉熵，前向和反向各只遍历一次 logits。在 Megatron 中即 --cross-entropy-loss-fusion。
fix_env_blocking: {en: "Unset it: it is for debugging, and makes the host wait for every kernel.", zh: 请取消设置：它仅用于调试，会使 host 等待每个算子完成。}
fix_env_logging: {en: "Set it to 3, so that only errors are logged.", zh: 请设为 3，仅记录错误日志。}
fix_env_hccl: {en: Unset it unless it was chosen for this network., zh: 除非是针对当前网络特意配置的，否则请取消设置。}
fix_env_aclnn_cache: {en: "If shapes vary, set it to 100000, so that more prepared operators are kept.", zh: 若 shape 多变，请设为 100000，以缓存更多算子信息。}
fix_env_host_cache: {en: "If shapes vary, set it to 20, which trades host memory for faster launches.", zh: 若 shape 多变，请设为 20，以 host 内存换取更快的下发。}
fix_env_allocator: {en: "Add expandable_segments:True, which lessens fragmentation.", zh: "请加入 expandable_segments:True，以减少内存碎片。"}
fix_fused_api: {en: "Call {subject} instead, and check that the loss is unchanged.", zh: "改用 {subject}，并确认 loss 不变。"}
fix_transdata:
  en: Set torch_npu.npu.config.allow_internal_format = False, so that tensors keep one format where the operators allow it.
  zh: 设置 torch_npu.npu.config.allow_internal_format = False，使张量在算子允许时保持同一格式。
fix_transdata_weights:
  en: Weights are converted to NZ on each call. If they do not change, convert them once with torch_npu.npu_format_cast.
  zh: 权重在每次调用时都被转换为 NZ。若权重不变，请用 torch_npu.npu_format_cast 一次性转换。
fix_transdata_activations:
  en: The weights are NZ already, and these convert activations. Merge products that share an input, so that it is converted once.
  zh: 权重已是 NZ 格式，这些算子转换的是激活值。请合并共享输入的矩阵乘，使其只转换一次。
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
fix_attention: {en: Give each call more heads or a larger batch., zh: 增大单次调用的 head 数或 batch。}
fix_attention_mask:
  en: If the attention is causal, say so through sparse_mode, which skips the masked half. Give each call more heads or a larger batch.
  zh: 若为因果 attention，请通过 sparse_mode 指明，以跳过被掩蔽的一半；并增大单次调用的 head 数或 batch。
fix_scalar:
  en: If the kernel is your own, replace its loops over single elements with vector or cube instructions. Else give it larger inputs, or use another operator.
  zh: 若为自定义算子，请用 vector 或 cube 指令代替逐元素循环；否则请增大输入或换用其他算子。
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

# For platforms and modes that lack what the actions above name. `_fitting_actions` chooses.
fix_slow_device_anywhere:
  en: Check the device's health and temperature, and whether another process uses it. If it stays slow, replace the node.
  zh: 检查该设备的健康状态和温度，并确认没有其他进程占用；若仍然偏慢，请更换节点。
fix_clock_anywhere: {en: "Check the device's cooling and power limit, or move the job off it.", zh: 检查该设备的散热和功耗上限，或将作业迁出。}
fix_link_anywhere: {en: "Check this rank's ports, cables and error counters.", zh: 检查该 rank 的端口、线缆和错误计数。}
fix_network_anywhere: {en: "Measure the fabric, and check the switches for congestion and flow control.", zh: 测量网络，并检查交换机的拥塞与流控配置。}
fix_dataloader_anywhere: {en: "Load with more workers and further ahead, and keep the data on a local disk.", zh: 使用更多加载进程并提前预取，把数据放在本地磁盘。}
fix_synchronising_anywhere: {en: "Wait for the device less often: launch the next work before you read a result.", zh: 减少对设备的等待：先下发后续任务，再读取结果。}
fix_copies_anywhere: {en: "Copy less, or start each copy earlier on a stream of its own.", zh: 减少拷贝，或在独立的流上提前发起拷贝。}
fix_silent_anywhere: {en: "Profile again with the host's calls, to see what runs. If nothing does, the process lost its CPU.", zh: 重新采集并记录 host 调用。若仍无记录，则是进程失去了 CPU。}
fix_silent_gpu:
  en: Profile again with ProfilerActivity.CPU and with_stack=True to see what runs. If nothing does, the process lost its CPU.
  zh: 开启 ProfilerActivity.CPU 和 with_stack=True 重新采集，查看在运行什么。若仍无记录，则是进程失去了 CPU。
fix_compiling_anywhere: {en: "Keep shapes fixed or use prebuilt kernels, and compile before the steps that count.", zh: 固定 shape 或使用预编译算子，并在正式迭代之前完成编译。}
fix_memory_anywhere: {en: "Allocate once and reuse the memory. If it is nearly full, use less.", zh: 一次申请并复用内存；若内存接近用满，请降低占用。}
fix_memory_gpu:
  en: Remove calls of empty_cache(), and set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. If memory is nearly full, use less.
  zh: 去掉 empty_cache() 调用，并设置 PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True；若内存接近用满，请降低占用。
fix_transdata_anywhere: {en: Keep tensors in one format from one operator to the next., zh: 让相邻算子之间的张量保持同一格式。}
fix_fusible_anywhere: {en: "Replace the chain with one fused operator, or let a compiler fuse that code.", zh: 用一个融合算子替换该序列，或让编译器融合这段代码。}
