# Which PyTorch 2.7.1 APIs run on Atlas A2, by module. Names and yes/no flags are those of Huawei's support tables:
# github.com/Ascend/pytorch at 9e73e70, docs/zh/api/native_api/pytorch_2-7-1 (CC BY 4.0), regrouped, without their notes.
# A few torch.cuda names that the tables omit come from torch_npu.npu.__all__ at the same commit.
unsupported:
  torch: QInt32Storage QInt8Storage QUInt2x4Storage QUInt4x2Storage from_dlpack heaviside
    is_deterministic_algorithms_warn_only_enabled nanquantile poisson quantize_per_channel quantize_per_tensor
    scatter_reduce sparse_bsc_tensor sparse_bsr_tensor sparse_csc_tensor sparse_csr_tensor std_mean var_mean
  torch.Tensor: chalf int_repr is_shared mode qscheme share_memory_ smm sparse_mask sspaddmm to_dense to_mkldnn
    to_sparse to_sparse_bsc to_sparse_bsr to_sparse_csc to_sparse_csr
  torch.TypedStorage: float8_e4m3fn float8_e5m2 hpu is_cuda is_hpu share_memory_
  torch.UntypedStorage: float8_e4m3fn float8_e5m2 from_file hpu is_cuda is_hpu mps
  torch.ao.nn.intrinsic: LinearReLU
  torch.ao.nn.intrinsic.qat: ConvBn1d ConvBnReLU1d ConvBnReLU2d LinearReLU
  torch.ao.nn.qat: Linear
  torch.ao.nn.quantizable: LSTM
  torch.ao.nn.quantized.dynamic: Linear
  torch.ao.ns.fx.utils: compute_sqnr
  torch.autograd.profiler: emit_itt emit_nvtx load_nvprof
  torch.backends.cuda: enable_flash_sdp enable_math_sdp enable_mem_efficient_sdp flash_sdp_enabled math_sdp_enabled
    mem_efficient_sdp_enabled preferred_linalg_library sdp_kernel
  torch.backends.cudnn: benchmark_limit
  torch.backends.opt_einsum: enabled strategy
  torch.compiler: allow_in_graph disable list_backends reset
  torch.cuda: memory_usage
  torch.cuda.comm: gather scatter
  torch.distributed.elastic.rendezvous.etcd_server: EtcdServer
  torch.distributed.fsdp.FullyShardedDataParallel: flatten_sharded_optim_state_dict get_state_dict_type module
    optim_state_dict rekey_optim_state_dict scatter_full_optim_state_dict set_state_dict_type
    shard_full_optim_state_dict sharded_optim_state_dict summon_full_params
  torch.distributed.optim: DistributedOptimizer
  torch.distributed.optim.DistributedOptimizer: step
  torch.distributed.tensor.parallel: PrepareModuleInput RowwiseParallel parallelize_module
  torch.export: Constraint ExportBackwardSignature ExportGraphSignature ExportedProgram ModuleCallEntry
    ModuleCallSignature export load save
  torch.export.ExportedProgram: module
  torch.fft: fftfreq fftshift ifftshift ihfft2 ihfftn rfftfreq
  torch.func: functionalize hessian jacfwd jacrev jvp replace_all_batch_norm_modules_ vjp vmap
  torch.fx.experimental.symbolic_shapes.ShapeEnv: produce_guards_verbose
  torch.jit.Attribute: type value
  torch.jit.ScriptModule: code_with_constants get_extra_state graph inlined_graph register_buffer register_module
    register_parameter set_extra_state set_submodule share_memory
  torch.linalg: ldl_factor
  torch.nested: masked_select narrow nested_tensor_from_jagged to_padded_tensor
  torch.nn: AdaptiveLogSoftmaxWithLoss AdaptiveMaxPool1d AdaptiveMaxPool2d AvgPool3d CosineEmbeddingLoss DataParallel
    MaxPool1d MaxPool3d MaxUnpool3d MultiLabelMarginLoss RNN RNNBase RNNCell RReLU ReflectionPad3d ReplicationPad3d
    TransformerDecoder TransformerEncoder
  torch.nn.AdaptiveLogSoftmaxWithLoss: log_prob predict
  torch.nn.LazyLinear: cls_to_become
  torch.nn.Module: ipu npu share_memory
  torch.nn.RNNBase: flatten_parameters
  torch.nn.Transformer: forward
  torch.nn.TransformerDecoder: forward
  torch.nn.TransformerDecoderLayer: forward
  torch.nn.TransformerEncoderLayer: forward
  torch.nn.functional: adaptive_max_pool1d adaptive_max_pool2d avg_pool3d embedding_bag gumbel_softmax max_unpool3d
    multilabel_soft_margin_loss pdist triplet_margin_loss triplet_margin_with_distance_loss
  torch.nn.parallel: data_parallel
  torch.nn.utils: clip_grad_norm
  torch.nn.utils.rnn: pack_padded_sequence pack_sequence pad_packed_sequence unpack_sequence unpad_sequence
  torch.nn.utils.rnn.PackedSequence: is_cuda
  torch.onnx: DiagnosticOptions OnnxExporterError OnnxRegistry enable_fake_mode
  torch.onnx.OnnxRegistry: get_op_functions is_registered_op opset_version register_op
  torch.optim.Adadelta: step
  torch.optim.Adam: step
  torch.optim.LBFGS: step
  torch.profiler.ProfilerActivity: name
  torch.profiler._KinetoProfile: events key_averages
  torch.profiler.itt: is_available mark range_pop range_push
  torch.sparse: as_sparse_gradcheck check_sparse_tensor_invariants
  torch.sparse.check_sparse_tensor_invariants: disable enable is_enabled
  torch.utils: generate_methods_for_privateuse1_backend get_cpp_backtrace
  torch.utils.cpp_extension: load
  torch.utils.dlpack: from_dlpack to_dlpack
  torch.utils.mobile_optimizer: optimize_for_mobile
supported:
  torch: BFloat16Storage BoolStorage ByteStorage CharStorage ComplexDoubleStorage ComplexFloatStorage DoubleStorage
    FloatStorage Generator HalfStorage IntStorage LongStorage QUInt8Storage ShortStorage SymBool SymFloat SymInt Tag
    Tensor TypedStorage UntypedStorage _assert _foreach_asin _foreach_neg_ _foreach_sqrt abs absolute acos acosh add
    addbmm addcdiv addcmul addmm addmv addr all allclose amax amin aminmax angle any arange arccos arccosh arcsin
    arcsinh arctan arctan2 arctanh are_deterministic_algorithms_enabled argmax argmin argsort argwhere as_strided
    as_tensor asarray asin asinh atan atan2 atanh atleast_1d atleast_2d atleast_3d autocast baddbmm bernoulli bincount
    bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_xor block_diag bmm broadcast_shapes broadcast_tensors
    broadcast_to bucketize can_cast cartesian_prod cat cdist ceil chunk clamp clip clone combinations compile
    compiled_with_cxx11_abi complex concat concatenate conj copysign corrcoef cos cosh count_nonzero cov cross cummax
    cummin cumprod cumsum cumulative_trapezoid deg2rad dequantize device diag diag_embed diagonal diagonal_scatter diff
    dist div divide dot dsplit dstack dtype einsum empty empty_like empty_strided enable_grad eq equal erf erfc erfinv
    exp exp2 expm1 eye finfo fix flatten flip fliplr flipud float_power floor floor_divide fmod from_numpy frombuffer
    full full_like gather ge get_default_dtype get_deterministic_debug_mode get_float32_matmul_precision
    get_num_interop_threads get_num_threads get_rng_state gradient greater greater_equal gt hann_window histc hsplit
    hstack iinfo index_add index_copy index_reduce index_select initial_seed is_complex is_conj is_floating_point
    is_grad_enabled is_inference_mode_enabled is_nonzero is_storage is_tensor is_warn_always_enabled isclose isfinite
    isin isinf isnan isneginf isposinf kron kthvalue layout ldexp le lerp less less_equal linspace load log log10 log1p
    log2 logaddexp logaddexp2 logical_and logical_not logical_or logical_xor logit logsumexp lt manual_seed
    masked_select matmul max maximum mean median meshgrid min minimum mm moveaxis movedim msort mul multinomial multiply
    mv nan_to_num nanmean nansum narrow narrow_copy ne neg negative no_grad nonzero norm normal not_equal numel ones
    ones_like outer permute polar positive pow prod promote_types qr rad2deg rand rand_like randint randint_like randn
    randn_like randperm range ravel real reciprocal remainder repeat_interleave reshape resolve_conj resolve_neg
    result_type roll round row_stack rsqrt save scatter scatter_add searchsorted seed select_scatter set_default_device
    set_default_dtype set_default_tensor_type set_deterministic_debug_mode set_float32_matmul_precision
    set_flush_denormal set_num_interop_threads set_num_threads set_printoptions set_rng_state set_warn_always sgn
    sigmoid sign sin sinh slice_scatter slogdet softmax sort sparse_compressed_tensor sparse_coo_tensor split sqrt
    square squeeze stack std stft sub sum swapaxes swapdims sym_float sym_int sym_max sym_min sym_not t take
    take_along_dim tan tanh tensor tensor_split tensordot tile topk transpose trapezoid tril tril_indices triu
    triu_indices true_divide trunc unflatten unique unique_consecutive unsqueeze use_deterministic_algorithms var vdot
    view_as_complex view_as_real vmap vsplit vstack where xlogy zeros zeros_like
  torch.QInt32Storage: dtype
  torch.QInt8Storage: dtype
  torch.QUInt2x4Storage: dtype
  torch.QUInt4x2Storage: dtype
  torch.__config__: parallel_info show
  torch.accelerator: current_accelerator current_device_idx current_device_index current_stream device_count
    is_available set_device_idx set_device_index set_stream synchronize
  torch.ao.nn.intrinsic.qat: freeze_bn_stats update_bn_stats
  torch.ao.nn.quantized.dynamic: GRU GRUCell LSTM LSTMCell RNNCell
  torch.ao.ns._numeric_suite: Logger OutputLogger Shadow ShadowLogger compare_model_outputs compare_model_stub
    compare_weights get_logger_dict get_matching_activations prepare_model_outputs prepare_model_with_stubs
  torch.ao.ns._numeric_suite_fx: NSTracer OutputComparisonLogger OutputLogger add_loggers add_shadow_loggers
    convert_n_shadows_model extend_logger_results_with_comparison extract_logger_info extract_results_n_shadows_model
    extract_shadow_logger_info extract_weights loggers_set_enabled loggers_set_save_activations prepare_n_shadows_model
    print_comparisons_n_shadows_model
  torch.ao.quantization: DeQuantStub QuantStub QuantWrapper convert prepare_qat
  torch.ao.quantization.backend_config: BackendConfig BackendPatternConfig DTypeConfig DTypeWithConstraints
    ObservationType
  torch.ao.quantization.fake_quantize: FakeQuantize FixedQParamsFakeQuantize FusedMovingAvgObsFakeQuantize
    disable_fake_quant disable_observer enable_fake_quant enable_observer
  torch.ao.quantization.fx.custom_config: ConvertCustomConfig FuseCustomConfig PrepareCustomConfig
    StandaloneModuleConfigEntry
  torch.ao.quantization.observer: HistogramObserver MinMaxObserver MovingAverageMinMaxObserver
    MovingAveragePerChannelMinMaxObserver NoopObserver ObserverBase PerChannelMinMaxObserver PlaceholderObserver
    RecordingObserver default_debug_observer default_dynamic_quant_observer default_float_qparams_observer
    default_histogram_observer default_observer default_per_channel_weight_observer default_placeholder_observer
    default_weight_observer get_observer_state_dict load_observer_state_dict
  torch.ao.quantization.qconfig: QConfig default_activation_only_qconfig default_debug_qconfig default_dynamic_qconfig
    default_per_channel_qconfig default_qat_qconfig default_qat_qconfig_v2 default_qconfig default_weight_only_qconfig
    float16_dynamic_qconfig float16_static_qconfig float_qparams_weight_only_qconfig per_channel_dynamic_qconfig
  torch.ao.quantization.qconfig_mapping: QConfigMapping get_default_qat_qconfig_mapping get_default_qconfig_mapping
  torch.autograd: Function backward detect_anomaly grad set_detect_anomaly
  torch.autograd.FunctionCtx: mark_dirty mark_non_differentiable save_for_backward set_materialize_grads
  torch.autograd.Node: metadata name next_functions register_hook register_prehook
  torch.autograd.forward_ad: dual_level make_dual unpack_dual
  torch.autograd.functional: hessian hvp jacobian jvp vhp vjp
  torch.autograd.grad_mode: inference_mode set_grad_enabled set_multithreading_enabled
  torch.autograd.grad_mode.inference_mode: clone
  torch.autograd.grad_mode.set_grad_enabled: clone
  torch.autograd.gradcheck: gradcheck gradgradcheck
  torch.autograd.graph: allow_mutation_on_saved_tensors disable_saved_tensors_hooks register_multi_grad_hook save_on_cpu
    saved_tensors_hooks
  torch.autograd.profiler: KinetoStepTracker profile
  torch.autograd.profiler.profile: export_chrome_trace key_averages self_cpu_time_total total_average
  torch.backends.cpu: get_cpu_capability
  torch.backends.cuda: cufft_plan_cache is_built
  torch.backends.cuda.cufft_plan_cache: clear max_size size
  torch.backends.cuda.matmul: allow_tf32
  torch.backends.cudnn: allow_tf32 benchmark deterministic enabled is_available
  torch.backends.mkl: is_available verbose
  torch.backends.mkldnn: is_available verbose
  torch.backends.mps: is_available is_built
  torch.backends.openmp: is_available
  torch.backends.opt_einsum: get_opt_einsum is_available
  torch.compiler: compile
  torch.cpu: Stream StreamContext current_stream device_count is_available stream synchronize
  torch.cpu.amp: autocast
  torch.cuda: BFloat16Tensor BoolTensor ByteTensor CUDAGraph CUDAPluggableAllocator CharTensor Event ExternalStream
    FloatTensor HalfTensor IntTensor LongTensor MemPool ShortTensor Stream StreamContext caching_allocator_alloc
    caching_allocator_delete can_device_access_peer change_current_allocator current_blas_handle current_device
    current_stream default_stream device device_count device_of empty_cache get_allocator_backend get_device_capability
    get_device_name get_device_properties get_per_process_memory_fraction get_rng_state get_rng_state_all
    get_sync_debug_mode graph graph_pool_handle host_memory_stats init initial_seed ipc_collect is_available
    is_bf16_supported is_current_stream_capturing is_initialized make_graphed_callables manual_seed manual_seed_all
    max_memory_allocated max_memory_cached max_memory_reserved mem_get_info memory_allocated memory_cached
    memory_reserved memory_snapshot memory_stats memory_stats_as_nested_dict memory_summary
    reset_accumulated_memory_stats reset_max_memory_allocated reset_max_memory_cached reset_peak_host_memory_stats
    reset_peak_memory_stats seed seed_all set_device set_per_process_memory_fraction set_rng_state set_rng_state_all
    set_stream set_sync_debug_mode stream synchronize use_mem_pool utilization
  torch.cuda._sanitizer: enable_cuda_sanitizer
  torch.cuda.amp: GradScaler autocast custom_bwd custom_fwd
  torch.distributed: Backend DistBackendError FileStore GradBucket HashStore P2POp PrefixStore ReduceOp Store TCPStore
    all_gather all_gather_into_tensor all_gather_object all_reduce all_to_all all_to_all_single barrier
    batch_isend_irecv broadcast broadcast_object_list gather gather_object get_backend get_global_rank get_group_rank
    get_process_group_ranks get_rank get_world_size init_process_group irecv is_available is_gloo_available
    is_initialized is_mpi_available is_nccl_available is_torchelastic_launched isend monitored_barrier new_group recv
    reduce reduce_op reduce_scatter reduce_scatter_tensor scatter scatter_object_list send
  torch.distributed.algorithms: Join JoinHook Joinable
  torch.distributed.algorithms.ddp_comm_hooks.debugging_hooks: noop_hook
  torch.distributed.algorithms.ddp_comm_hooks.default_hooks: allreduce_hook bf16_compress_hook bf16_compress_wrapper
    fp16_compress_hook fp16_compress_wrapper
  torch.distributed.algorithms.ddp_comm_hooks.powerSGD_hook: PowerSGDState batched_powerSGD_hook powerSGD_hook
  torch.distributed.autograd: backward context get_gradients
  torch.distributed.checkpoint: DefaultLoadPlanner DefaultSavePlanner FileSystemReader FileSystemWriter LoadPlan
    LoadPlanner ReadItem SavePlan SavePlanner StorageReader StorageWriter
  torch.distributed.checkpoint.format_utils: BroadcastingTorchSaveReader DynamicMetaLoadPlanner
  torch.distributed.checkpoint.planner: WriteItem
  torch.distributed.checkpoint.staging: AsyncStager BlockingAsyncStager
  torch.distributed.checkpoint.state_dict: StateDictOptions get_model_state_dict get_optimizer_state_dict get_state_dict
    set_model_state_dict set_optimizer_state_dict set_state_dict
  torch.distributed.checkpoint.state_dict_loader: load_state_dict
  torch.distributed.checkpoint.state_dict_saver: save save_state_dict
  torch.distributed.checkpoint.stateful: Stateful
  torch.distributed.device_mesh: DeviceMesh
  torch.distributed.elastic.agent.server: ElasticAgent SimpleElasticAgent Worker WorkerGroup WorkerSpec WorkerState
  torch.distributed.elastic.agent.server.api: RunResult
  torch.distributed.elastic.agent.server.health_check_server: HealthCheckServer create_healthcheck_server
  torch.distributed.elastic.agent.server.local_elastic_agent: LocalElasticAgent
  torch.distributed.elastic.control_plane: worker_main
  torch.distributed.elastic.events: construct_and_record_rdzv_event get_logging_handler record
  torch.distributed.elastic.events.api: Event EventMetadataValue EventSource
  torch.distributed.elastic.metrics: configure prof put_metric
  torch.distributed.elastic.metrics.api: ConsoleMetricHandler MetricHandler NullMetricHandler
  torch.distributed.elastic.multiprocessing: start_processes
  torch.distributed.elastic.multiprocessing.api: DefaultLogsSpecs LogsDest LogsSpecs MultiprocessContext PContext
    RunProcsResult SubprocessContext
  torch.distributed.elastic.multiprocessing.errors: ChildFailedError ErrorHandler ProcessFailure record
  torch.distributed.elastic.rendezvous: RendezvousHandler RendezvousHandlerRegistry RendezvousInfo RendezvousParameters
  torch.distributed.elastic.rendezvous.api: RendezvousClosedError RendezvousConnectionError RendezvousError
    RendezvousGracefulExitError RendezvousStateError RendezvousStoreInfo RendezvousTimeoutError
  torch.distributed.elastic.rendezvous.c10d_rendezvous_backend: C10dRendezvousBackend create_backend
  torch.distributed.elastic.rendezvous.dynamic_rendezvous: DynamicRendezvousHandler RendezvousBackend RendezvousTimeout
    create_handler
  torch.distributed.elastic.rendezvous.etcd_rendezvous: EtcdRendezvousHandler
  torch.distributed.elastic.rendezvous.etcd_rendezvous_backend: EtcdRendezvousBackend create_backend
  torch.distributed.elastic.rendezvous.etcd_store: EtcdStore
  torch.distributed.elastic.timer: FileTimerClient FileTimerServer LocalTimerClient LocalTimerServer TimerClient
    TimerRequest TimerServer configure expires
  torch.distributed.elastic.timer.debug_info_logging: log_debug_info_for_expired_timers
  torch.distributed.fsdp: BackwardPrefetch CPUOffload FullOptimStateDictConfig FullStateDictConfig
    FullyShardedDataParallel LocalOptimStateDictConfig LocalStateDictConfig MixedPrecision OptimStateDictConfig
    ShardedOptimStateDictConfig ShardedStateDictConfig ShardingStrategy StateDictConfig StateDictSettings fully_shard
  torch.distributed.nn.api.remote_module: RemoteModule
  torch.distributed.optim: PostLocalSGDOptimizer ZeroRedundancyOptimizer
  torch.distributed.pipelining: Pipe SplitPoint pipe_split pipeline
  torch.distributed.pipelining.microbatch: TensorChunkSpec merge_chunks split_args_kwargs_into_chunks
  torch.distributed.pipelining.schedules: PipelineScheduleMulti PipelineScheduleSingle Schedule1F1B ScheduleGPipe
    ScheduleInterleaved1F1B ScheduleInterleavedZeroBubble ScheduleLoopedBFS
  torch.distributed.pipelining.stage: PipelineStage build_stage
  torch.distributed.rpc: BackendType PyRRef RpcBackendOptions TensorPipeRpcBackendOptions WorkerInfo get_worker_info
    init_rpc remote rpc_async rpc_sync shutdown
  torch.distributed.rpc.functions: async_execution
  torch.distributed.tensor: DTensor distribute_module distribute_tensor
  torch.distributed.tensor.experimental: context_parallel
  torch.distributed.tensor.parallel: ColwiseParallel PrepareModuleOutput loss_parallel
  torch.distributed.tensor.placement_types: Shard
  torch.distributions.bernoulli: Bernoulli
  torch.distributions.beta: Beta
  torch.distributions.binomial: Binomial
  torch.distributions.categorical: Categorical
  torch.distributions.cauchy: Cauchy
  torch.distributions.chi2: Chi2
  torch.distributions.constraint_registry: ConstraintRegistry
  torch.distributions.constraints: cat dependent_property greater_than less_than multinomial stack
  torch.distributions.continuous_bernoulli: ContinuousBernoulli
  torch.distributions.dirichlet: Dirichlet
  torch.distributions.distribution.Distribution: arg_constraints batch_shape event_shape mean mode
    set_default_validate_args stddev support variance
  torch.distributions.exp_family.ExponentialFamily: entropy
  torch.distributions.exponential: Exponential
  torch.distributions.fishersnedecor: FisherSnedecor
  torch.distributions.gamma: Gamma
  torch.distributions.geometric: Geometric
  torch.distributions.gumbel: Gumbel
  torch.distributions.half_cauchy: HalfCauchy
  torch.distributions.half_normal: HalfNormal
  torch.distributions.independent: Independent
  torch.distributions.kl: kl_divergence
  torch.distributions.kumaraswamy: Kumaraswamy
  torch.distributions.laplace: Laplace
  torch.distributions.lkj_cholesky: LKJCholesky
  torch.distributions.log_normal: LogNormal
  torch.distributions.lowrank_multivariate_normal: LowRankMultivariateNormal
  torch.distributions.mixture_same_family: MixtureSameFamily
  torch.distributions.multinomial: Multinomial
  torch.distributions.multivariate_normal: MultivariateNormal
  torch.distributions.negative_binomial: NegativeBinomial
  torch.distributions.normal.Normal: arg_constraints cdf entropy expand has_rsample icdf log_prob mean mode rsample
    sample stddev support variance
  torch.distributions.one_hot_categorical: OneHotCategorical
  torch.distributions.pareto: Pareto
  torch.distributions.poisson: Poisson
  torch.distributions.relaxed_bernoulli: LogitRelaxedBernoulli RelaxedBernoulli
  torch.distributions.relaxed_categorical: RelaxedOneHotCategorical
  torch.distributions.studentT: StudentT
  torch.distributions.transformed_distribution: TransformedDistribution
  torch.distributions.transforms: AbsTransform AffineTransform CatTransform CorrCholeskyTransform ExpTransform
    LowerCholeskyTransform PositiveDefiniteTransform PowerTransform ReshapeTransform SigmoidTransform SoftmaxTransform
    SoftplusTransform StackTransform StickBreakingTransform TanhTransform
  torch.distributions.transforms.Transform: forward_shape inv inverse_shape log_abs_det_jacobian sign
  torch.distributions.uniform.Uniform: arg_constraints cdf entropy expand has_rsample icdf log_prob mean mode rsample
    stddev support variance
  torch.distributions.von_mises: VonMises
  torch.distributions.weibull: Weibull
  torch.distributions.wishart: Wishart
  torch.fft: hfft hfft2 hfftn ihfft rfftn
  torch.func: functional_call grad grad_and_value linearize stack_module_state
  torch.futures: Future collect_all wait_all
  torch.fx: Graph GraphModule Interpreter Node Proxy Tracer Transformer replace_pattern symbolic_trace wrap
  torch.fx.experimental.proxy_tensor: get_proxy_mode handle_sym_dispatch make_fx maybe_disable_thunkify
    maybe_enable_thunkify
  torch.fx.experimental.symbolic_shapes: CallMethodKey ConvertIntKey DimDynamic DivideByKey EqualityConstraint ShapeEnv
    ShapeEnvSettings StatefulSymbolicContext StatelessSymbolicContext StrictMinMaxConstraint SubclassSymbolicContext
    canonicalize_bool_expr check_consistent compute_unbacked_bindings constrain_range constrain_unify
    guard_size_oblivious has_free_symbols is_accessor_node is_concrete_bool is_concrete_float is_concrete_int
    statically_known_true sym_eq
  torch.fx.experimental.symbolic_shapes.DimConstraints: forced_specializations prettify_results rewrite_with_congruences
    solve
  torch.fx.experimental.symbolic_shapes.PropagateUnbackedSymInts: call_module fetch_args_kwargs_from_env fetch_attr
    get_attr map_nodes_to_values
  torch.fx.graph: map_arg
  torch.fx.node: _type_repr map_aggregate map_arg
  torch.hub: download_url_to_file get_dir help list load load_state_dict_from_url set_dir
  torch.jit: Attribute ScriptFunction ScriptModule annotate enable_onednn_fusion export fork freeze ignore is_scripting
    is_tracing isinstance load onednn_fusion_enabled optimize_for_inference save script script_if_tracing
    set_fusion_strategy strict_fusion trace trace_module unused wait
  torch.library: Library fallthrough_kernel
  torch.linalg: cholesky lstsq matmul norm qr solve_triangular vector_norm
  torch.monitor: Aggregation Event EventHandlerHandle Stat TensorboardEventHandler data_value_t log_event
    register_event_handler unregister_event_handler
  torch.nested: as_nested_tensor nested_tensor
  torch.nn: AdaptiveAvgPool1d AdaptiveAvgPool2d AdaptiveAvgPool3d AdaptiveMaxPool3d AlphaDropout AvgPool1d AvgPool2d
    BCELoss BCEWithLogitsLoss BatchNorm1d BatchNorm2d BatchNorm3d Bilinear CELU CTCLoss ChannelShuffle ConstantPad1d
    ConstantPad2d ConstantPad3d Conv1d Conv2d Conv3d ConvTranspose1d ConvTranspose2d ConvTranspose3d CrossEntropyLoss
    Dropout Dropout2d ELU Embedding EmbeddingBag FeatureAlphaDropout Flatten Fold GELU GLU GRU GRUCell GaussianNLLLoss
    GroupNorm Hardshrink Hardsigmoid Hardswish Hardtanh HingeEmbeddingLoss HuberLoss Identity KLDivLoss L1Loss LPPool1d
    LPPool2d LSTM LSTMCell LayerNorm LazyConv1d LazyConv2d LazyConvTranspose1d LazyConvTranspose2d LazyLinear LeakyReLU
    Linear LogSigmoid LogSoftmax MSELoss MarginRankingLoss MaxPool2d MaxUnpool1d MaxUnpool2d Mish Module ModuleDict
    ModuleList MultiLabelSoftMarginLoss MultiMarginLoss MultiheadAttention NLLLoss PReLU ParameterDict ParameterList
    PixelShuffle PixelUnshuffle PoissonNLLLoss ReLU ReLU6 ReflectionPad1d ReflectionPad2d ReplicationPad1d
    ReplicationPad2d SELU Sequential SiLU Sigmoid SmoothL1Loss Softmax Softmax2d Softmin Softplus Softshrink Softsign
    SyncBatchNorm Tanh Tanhshrink Threshold Transformer TripletMarginLoss TripletMarginWithDistanceLoss Unflatten Unfold
    Upsample UpsamplingNearest2d ZeroPad1d ZeroPad2d ZeroPad3d
  torch.nn.LazyBatchNorm1d: cls_to_become
  torch.nn.LazyBatchNorm2d: cls_to_become
  torch.nn.LazyBatchNorm3d: cls_to_become
  torch.nn.LazyConv3d: cls_to_become
  torch.nn.LazyConvTranspose3d: cls_to_become
  torch.nn.LazyInstanceNorm1d: cls_to_become
  torch.nn.LazyInstanceNorm2d: cls_to_become
  torch.nn.LazyInstanceNorm3d: cls_to_become
  torch.nn.TransformerEncoder: forward
  torch.nn.functional: adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool3d affine_grid
    alpha_dropout avg_pool1d avg_pool2d batch_norm bilinear binary_cross_entropy binary_cross_entropy_with_logits celu
    conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d cosine_similarity cross_entropy ctc_loss
    dropout dropout2d elu elu_ embedding feature_alpha_dropout fold fractional_max_pool2d fractional_max_pool3d
    gaussian_nll_loss gelu glu grid_sample group_norm hardshrink hardsigmoid hardswish hardtanh hardtanh_ interpolate
    kl_div l1_loss layer_norm leaky_relu leaky_relu_ linear log_softmax logsigmoid lp_pool1d lp_pool2d
    margin_ranking_loss max_pool1d max_pool2d max_pool3d max_unpool1d max_unpool2d mish mse_loss multilabel_margin_loss
    nll_loss normalize one_hot pad pixel_shuffle pixel_unshuffle poisson_nll_loss prelu relu relu6 relu_ rrelu
    scaled_dot_product_attention selu sigmoid silu smooth_l1_loss soft_margin_loss softmax softplus softshrink softsign
    tanh threshold threshold_ unfold upsample upsample_bilinear upsample_nearest
  torch.nn.init: calculate_gain constant_ dirac_ eye_ kaiming_normal_ kaiming_uniform_ normal_ ones_ orthogonal_ sparse_
    trunc_normal_ uniform_ xavier_normal_ xavier_uniform_ zeros_
  torch.nn.modules.lazy: LazyModuleMixin
  torch.nn.modules.module: register_module_backward_hook register_module_buffer_registration_hook
    register_module_forward_hook register_module_forward_pre_hook register_module_full_backward_hook
    register_module_full_backward_pre_hook register_module_module_registration_hook
    register_module_parameter_registration_hook
  torch.nn.parallel: DistributedDataParallel
  torch.nn.parameter: Buffer Parameter UninitializedBuffer UninitializedParameter
  torch.nn.utils: clip_grad_norm_ clip_grad_value_ remove_spectral_norm skip_init spectral_norm vector_to_parameters
    weight_norm
  torch.nn.utils.parametrizations: orthogonal spectral_norm
  torch.nn.utils.parametrize: ParametrizationList cached is_parametrized register_parametrization
    remove_parametrizations
  torch.nn.utils.prune: BasePruningMethod CustomFromMask Identity L1Unstructured LnStructured PruningContainer
    RandomStructured RandomUnstructured custom_from_mask global_unstructured identity is_pruned l1_unstructured
    ln_structured random_structured random_unstructured remove
  torch.nn.utils.rnn: PackedSequence pad_sequence
  torch.nn.utils.stateless: functional_call
  torch.onnx: ExportOptions JitScalarType ONNXProgram dynamo_export export is_in_onnx_export is_onnxrt_backend_supported
    register_custom_op_symbolic select_model_mode_for_export unregister_custom_op_symbolic
  torch.onnx.verification: GraphInfo VerificationOptions find_mismatch
  torch.optim: ASGD Adadelta Adagrad Adam AdamW Adamax LBFGS NAdam Optimizer RAdam RMSprop Rprop SGD
  torch.optim.SparseAdam: add_param_group load_state_dict register_load_state_dict_post_hook
    register_load_state_dict_pre_hook register_state_dict_post_hook register_state_dict_pre_hook register_step_post_hook
    register_step_pre_hook step zero_grad
  torch.optim.lr_scheduler: ChainedScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR
    ExponentialLR LambdaLR LinearLR MultiStepLR MultiplicativeLR OneCycleLR PolynomialLR ReduceLROnPlateau SequentialLR
    StepLR
  torch.overrides: get_ignored_functions get_overridable_functions get_testing_overrides handle_torch_function
    has_torch_function is_tensor_like is_tensor_method_or_property resolve_name wrap_torch_function
  torch.package: Directory EmptyMatchError PackageExporter PackageImporter PackagingError
  torch.profiler: ProfilerAction ProfilerActivity _KinetoProfile profile schedule tensorboard_trace_handler
  torch.profiler._KinetoProfile: add_metadata add_metadata_json export_chrome_trace export_memory_timeline export_stacks
  torch.profiler.profile: step
  torch.quasirandom.SobolEngine: draw
  torch.random: fork_rng get_rng_state initial_seed manual_seed seed set_rng_state
  torch.special: erf erfc erfinv exp2 expit log1p logsumexp ndtr xlogy
  torch.testing: assert_allclose assert_close make_tensor
  torch.torch: default_generator
  torch.utils: rename_privateuse1_backend
  torch.utils.benchmark: CallgrindStats FunctionCounts Measurement Timer
  torch.utils.checkpoint: CheckpointPolicy SelectiveCheckpointContext checkpoint checkpoint_sequential
    create_selective_checkpoint_contexts set_checkpoint_debug_enabled
  torch.utils.cpp_extension: BuildExtension CUDAExtension CppExtension get_compiler_abi_compatibility_and_version
    include_paths is_ninja_available load_inline verify_ninja_availability
  torch.utils.data: BatchSampler ChainDataset ConcatDataset DataLoader Dataset IterDataPipe IterableDataset MapDataPipe
    RandomSampler Sampler SequentialSampler StackDataset Subset SubsetRandomSampler TensorDataset WeightedRandomSampler
    default_collate default_convert get_worker_info random_split
  torch.utils.data._utils.collate: collate
  torch.utils.data.distributed: DistributedSampler
  torch.utils.data.graph_settings: apply_sharding get_all_graph_pipes
  torch.utils.deterministic: fill_uninitialized_memory
  torch.utils.model_zoo: load_url
  torch.utils.tensorboard.writer: SummaryWriter
