# What the manual and the help of 0.1.0 show. A record of that release: it is never edited.
commands:
  run: [--dask, --exporter, --exporter-seconds, --format, --lake, --lang, --models, --name, --set, --soc, --workers]
  explain: [--format, --lake, --lang, --rank, --step]
  report: [--lake, --lang, --output, --ranks, --step, -o]
  advisor: [--agent, --benchmark_profiling_path, --cann_version, --dask, --debug, --force, --format, --lake, --lang, --language,
    --models, --output, --output_path, --profiling_path, --profiling_type, --set, --soc, --top, --torch_version, --workers,
    -bp, -cv, -d, -l, -o, -pt, -tv]
  compare: [--base-rank, --base-step, --base_step, --benchmark_profiling_path, --comparison_step, --dask, --debug, --disable_details,
    --disable_module, --enable_api_compare, --enable_communication_compare, --enable_kernel_compare, --enable_memory_compare,
    --enable_operator_compare, --enable_profiling_compare, --fail-above, --force, --format, --gpu_flow_cat, --lake, --lang,
    --max_kernel_num, --models, --new-rank, --new-step, --op_name_map, --output, --output_path, --profiling_path, --set,
    --soc, --use_input_shape, --use_kernel_type, --workers, -bp, -d, -o]
  sql: [--at, --dialect, --format, --lake]
  runs: [--format, --lake]
  tables: [--format, --lake]
  describe: [--format, --lake]
  lineage: [--format, --lake]
  history: [--format, --lake]
  diff: [--format, --lake, --table]
  export: [--base, --lake, --output, --ranks, --step, --to, -o]
  cluster: [--agent, --baseline_profiling_path, --bp, --dask, --dump_intermediate_results, --exclude_op_name, --export_type,
    --force, --fuzzy_threshold, --lake, --mode, --models, --output_path, --parallel_mode, --parallel_types, --profiling_path,
    --rank_id, --rank_list, --set, --soc, --step_id, --top_num, --workers, -d, -m, -o]
  up: [--dask, --drop-after, --keep, --keep-days, --lake, --models, --port, --set, --settle, --soc, --webhook, --workers]
  backfill: [--dask, --format, --lake, --match, --models, --set, --since, --soc, --until, --workers]
  rebuild: [--dask, --format, --lake, --models, --set, --soc, --workers]
  verify: [--format, --lake, --repair]
  gc: [--drop-after, --dry-run, --format, --keep, --keep-days, --lake]
  simulate: [--clock-skew-s, --counters, --cut-edges, --devices-per-host, --dp, --dump-format, --ep, --fault, --first-step,
    --format, --lake, --layers, --level, --marks, --memory, --metadata, --microbatches, --missing-rank, --modules, --no-counters,
    --no-marks, --no-memory, --no-metadata, --no-modules, --no-step-marks, --no-trace, --noise, --p2p, --pp, --seed, --shifted-numbers,
    --step-marks, --steps, --tp, --trace]
  plan: [--cost-model, --devices-per-node, --dist-opt, --dp, --ep, --ffn-hidden-size, --format, --global-batch, --hidden-size,
    --kv-channels, --lake, --mbs, --memory-limit, --moe-router-topk, --no-dist-opt, --no-recompute, --nodes, --num-attention-heads,
    --num-experts, --num-layers, --num-query-groups, --pp, --profiled, --recompute, --script, --seq-length, --split, --top,
    --tp, --vocab-size]
  affinity: [--cpuset, --disjoint, --format, --lake, --lscpu, --npu, --pid, --shared, --topo, --visible]
  migrate: [--apis, --diff, --format, --lake, --output, --rewrite, -o]
settings: [advice_clock_share, advice_computing_share, advice_contention_share, advice_core_share, advice_fusible_calls,
  advice_high_share, advice_idle_share, advice_kernel_us, advice_low_pipe_share, advice_medium_share, advice_memory_ms,
  advice_pipe_share, advice_rdma_mb, advice_retry_ms, advice_sdma_mb, advice_silent_ms, advice_small_share, advice_step_share,
  advice_syncbn_calls, advice_waiting_share, bfloat16_tolerance, core_imbalance_share, device_memory_gib, float16_tolerance,
  float32_tolerance, good_score, hbm_peak_gb_per_s, hccs_peak_gb_per_s, host_stall_share, idle_operators, job, module_similarity,
  num_layers, op_name_map, packet_loss_share, pcie_peak_gb_per_s, peak_tflops, regression_share, replay_error_limit, saturation_share,
  saturation_time_share, scaling_gb_per_s, scaling_latency_us, slow_kernel_share, slow_link_share, slow_stage_share, slow_step_share,
  soc, spike_ratio, unlike_peers_ratio, usual_hccs_gb_per_s, usual_rdma_gb_per_s, verdict_share]
tables:
  accuracy_remarks: [run, position, message_key, message_args, message]
  accuracy_summary: [verdict, tensors, differing, by_statistics, largest_error, first_differing, first_unequal, calls_only_in_base,
    calls_only_in_new]
  activity: [run, rank, step, start_ns, duration_ns, state]
  ai_cpu_operators: [run, rank, name, time_ns, compute_ns, copy_ns, task_ns, dispatch_ns, total_ns, stream, task_id]
  analyses: [run, analysis, state, table_name, message_key, message_args, message]
  api_calls: [run, rank, level, name, thread, start_ns, duration_ns, connection_id]
  api_ranking: [run, position, name, calls, total_ns, mean_ns, rank_count, least_rank_ns, most_rank_ns, slowest_rank]
  chips: [run, rank, soc, cube_cores, vector_cores, rated_mhz, peak_tflops, fp32_tflops, memory_gb_per_s, l2_gb_per_s]
  clock_offsets: [run, host, ranks, reference_rank, offset_ns, residual_ns, calls]
  collective_members: [run, collective_id, group_id, rank, op_id, kernel_id, step, name, kind, start_ns, duration_ns,
    transfer_ns, wait_ns, payload_bytes, member_count, is_complete]
  collectives: [run, collective_id, group_id, step, name, kind, member_count, captured_count, is_complete, payload_bytes,
    transfer_ns, longest_wait_ns, total_wait_ns, last_rank]
  communication_by_group: [run, rank, step, group_key, group_tag, role, kind, calls, total_ns, max_ns, exposed_ns, payload_bytes,
    moved_bytes]
  communication_matrix: [run, step, group_id, role, src_rank, dst_rank, dst_position, transport, bytes, transit_ns, gb_per_s]
  communication_ops: [run, rank, op_id, kernel_id, step, name, kind, group_key, group_tag, sequence, start_ns, duration_ns,
    data_type, element_count, algorithm, payload_bytes, moved_bytes, link_ns, peer_positions]
  communication_tasks: [run, rank, kernel_id, name, plane, start_ns, duration_ns, src_position, dst_position, engine,
    link, rdma_type, bytes]
  compare_causes: [position, cause, kind, change_ns, induced_ns, base_ns, new_ns]
  compare_items: [section, name, detail, unit, base, new, change, ratio, base_calls, new_calls, presence]
  compare_summary: [base_ns, new_ns, change_ns, change, noise_ns, verdict, base_ranks, new_ranks, base_steps, new_steps]
  declared_groups: [run, rank, group_key, communicator, role, members]
  device_tasks: [run, rank, name, start_ns, duration_ns, stream, task_id, connection_id, bytes, direction]
  expert_loads: [run, rank, step, members, tokens, calls, total_ns, load]
  findings: [run, position, rule, severity, rank, ranks, subject, gain_ns, share, cost_ns, message, evidence, action,
    source, message_key, evidence_key, action_key, message_args]
  first_divergence: [rank, step, name, module, slot, cause, scaled_error, base_norm, norm, changed_arguments, source,
    code]
  framework_calls: [run, rank, kind, name, thread, start_ns, duration_ns, input_shapes, input_types, call_stack, sequence_number,
    forward_thread, queue_id]
  frequencies: [run, rank, mhz, rated_mhz, state, duration_ns, computing_ns, extra_ns]
  fused_operators: [run, rank, model, model_id, name, original_operators, input_bytes, output_bytes, weight_bytes, workspace_bytes,
    total_bytes]
  groups: [run, group_id, group_key, communicator, role, members, size, captured_ranks, basis, calls]
  idle_gaps: [run, rank, step, start_ns, duration_ns, is_before_step, cause, host_call, host_call_ns]
  idle_memory: [run, rank, process, device, pool, event_id, kind, bytes, operators, idle_ns, operator, stack]
  iteration_reductions: [run, rank, model_id, iteration, start_ns, duration_ns]
  iterations: [run, rank, model_id, iteration, start_ns, end_ns, iteration_ns, period_ns, data_augmentation_ns, forward_backward_ns,
    update_ns, reductions, reduction_ns]
  kernel_counters: [run, rank, kernel_id, counter, value]
  kernel_origins: [run, rank, kernel_id, operator, operator_ns, is_backward, module, module_call_id]
  kernels: [run, rank, kernel_id, step, name, op_type, core, is_communication, start_ns, duration_ns, device, stream,
    task_id, model_id, context_id, blocks, mix_blocks, op_state, hf32, input_shapes, input_types, input_formats, output_shapes,
    output_types, output_formats, group_key, data_type, element_count, algorithm, connection_id, launched_by, launch_thread,
    launch_ns, aic_ns, aic_cycles, aiv_ns, aiv_cycles, aic_mac_ratio, aic_scalar_ratio, aic_mte1_ratio, aic_mte2_ratio,
    aic_fixpipe_ratio, aiv_vec_ratio, aiv_scalar_ratio, aiv_mte2_ratio, aiv_mte3_ratio, aic_icache_miss_rate, aiv_icache_miss_rate,
    cube_utilization]
  layout: [run, rank, stage, dp_index, tp_index]
  leaked_blocks: [rank, pool, step, event_id, bytes, operator, owner, stack]
  link_transfers: [run, rank, kernel_id, src_position, dst_position, transport, packets, bytes, transit_ns]
  marked_communication: [run, rank, step, op_type, communicator, sequence, data_type, element_count, mark_ns, start_ns,
    duration_ns]
  marked_regions: [run, rank, step, name, path, domain, thread, start_ns, duration_ns, device_start_ns, device_duration_ns]
  marks: [run, rank, name, domain, thread, start_ns, duration_ns, device_start_ns, device_duration_ns]
  memory_at_peak: [run, rank, process, device, pool, owner, operator, is_untraced, blocks, bytes, share, stack]
  memory_blocks: [run, rank, name, bytes, allocated_ns, released_ns, reusable_ns, pool_allocated_bytes, pool_reserved_bytes]
  memory_changes: [rank, pool, base_peak_bytes, new_peak_bytes, peak_change_bytes, base_reserved_bytes, new_reserved_bytes,
    base_end_bytes, new_end_bytes, end_change_bytes]
  memory_events: [run, rank, position, event_id, step, ends_step, event, type, name, time_ns, process, thread, device,
    is_host, operator, operator_number, allocation_id, address, bytes, pool_allocated_bytes, pool_reserved_bytes, owner,
    attributes, python_stack, c_stack]
  memory_headroom: [run, position, rank, device, peak_bytes, capacity_bytes, headroom_bytes, share, ran_out]
  memory_leaks: [run, rank, process, device, pool, step, event_id, bytes, address, operator, owner, stack, allocated_ns,
    is_kept]
  memory_levels: [run, rank, process, device, pool, position, step, time_ns, allocated_bytes, reserved_bytes, change_bytes]
  memory_lifetimes: [run, rank, process, device, pool, event_id, bytes, address, operator, owner, stack, step, released_step,
    allocated_ns, released_ns, lifetime_ns, allocated_at, released_at]
  memory_operator_changes: [rank, pool, operator, base_blocks, new_blocks, base_bytes, new_bytes, change_bytes, kept_change_bytes]
  memory_owners: [run, rank, process, device, pool, owner, peak_bytes, end_bytes]
  memory_peaks: [run, rank, process, device, pool, peak_bytes, peak_reserved_bytes, peak_step, peak_ns, peak_at, fragmentation,
    end_bytes, end_blocks]
  memory_remarks: [run, position, topic, message_key, message_args, message]
  memory_samples: [run, rank, component, is_module, time_ns, allocated_bytes, reserved_bytes, active_bytes]
  memory_steps: [run, rank, process, device, pool, step, start_bytes, end_bytes, growth_bytes, peak_bytes, peak_reserved_bytes,
    reserved_growth_bytes]
  metadata: [run, rank, key, value]
  missing_ranks: [run, rank]
  model_performance: [run, verdict, step_ns, steps_per_s, computing_share, calls, task_ns, aicore_ns, cube_flops, cube_tflops,
    vector_tflops, gb_per_s, mean_blocks, block_use, cube_share, vector_share, scalar_share, mte1_share, mte2_share, mte3_share,
    fixpipe_share, bounding_pipe, chip_score, read_redundancy, write_redundancy, tiling_score, tiling]
  module_calls: [run, rank, call_id, parent_id, module, name, thread, start_ns, duration_ns]
  module_changes: [rank, base_module, new_module, is_backward, matched_by, base_ns, new_ns, change_ns, ratio]
  module_operators: [run, rank, step, module, is_backward, operator, calls, kernel_count, op_types, total_ns, communication_ns,
    flops]
  monitor_records: [run, rank, kind, name, type, start_ns, end_ns, device, stream, thread, connection_id, domain, data_type,
    element_count, algorithm, bytes]
  nan_origin: [run, rank, step, name, module, slot, kind, cause, source, code]
  operator_cores: [run, launch, block, core, duration_ns, cycles, time_ratio, is_slow, cube_flops, integer_share, vector_flops,
    bytes, l2_hit_rate, l2_read_hit_rate, l2_write_hit_rate, memory_bytes, l2_bytes]
  operator_counters: [run, rank, launch, block, core, counter, value]
  operator_launches: [run, rank, launch, path, op_name, op_type, device, duration_ns, blocks, mix_blocks, mhz]
  operator_paths: [run, launch, block, core, path, pipe, requests, bytes, gb_per_s, active_gb_per_s, usage]
  operator_pipes: [run, launch, block, core, pipe, active_ns, share, instructions]
  operator_profiles: [run, launch, op_name, op_type, soc, device, duration_ns, blocks, mix_blocks, mhz, cube_cores_used,
    vector_cores_used, imbalance, slowest_block, cube_flops, vector_flops, tflops, read_bytes, written_bytes, memory_bytes,
    l2_bytes, l2_hit_rate, busiest_pipe, pipe_share, path]
  operator_ranking: [run, position, op_type, is_name, calls, total_ns, share, mean_ns, stddev_ns, min_ns, q1_ns, median_ns,
    q3_ns, p99_ns, max_ns, rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread]
  operator_steps: [run, rank, step, op_type, is_name, input_shapes, input_types, calls, total_ns, min_ns, max_ns]
  operator_trends: [run, job, captured_ns, op_type, per_step_ns, change]
  operator_work: [run, rank, step, op_type, core, hf32, input_shapes, input_types, input_formats, output_shapes, output_types,
    calls, total_ns, flops, bytes, tflops, peak_tflops, mfu]
  operators_by_rank: [run, rank, position, op_type, is_name, calls, total_ns, share, mean_ns, stddev_ns, min_ns, q1_ns,
    median_ns, q3_ns, p99_ns, max_ns]
  operators_by_shape: [run, position, op_type, is_name, input_shapes, input_types, calls, total_ns, share, mean_ns, stddev_ns,
    min_ns, q1_ns, median_ns, q3_ns, p99_ns, max_ns, rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread]
  operators_by_step: [run, step, position, op_type, is_name, calls, total_ns, share, mean_ns, stddev_ns, min_ns, q1_ns,
    median_ns, q3_ns, p99_ns, max_ns, rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread]
  parallel_sizes: [run, world_size, tp, pp, dp, cp, ep]
  pipeline_bubbles: [run, rank, step, stage, forward_passes, backward_passes, forward_ns, backward_ns, exposed_transfer_ns,
    pipeline_ns, bubble_ns, bubble_share, ideal_share]
  pipeline_schedule: [run, rank, step, phase, number, start_ns, duration_ns, kernel_ns, op_id, exposed_ns]
  preprocessing_events: [run, rank, action, source, time_ns, end_ns, queue_size]
  probe_calls: [run, rank, step, position, name, api, number, direction, is_module, module, parent, exchange, channel,
    source, code, stack]
  probe_tensors: [run, rank, step, position, slot, role, is_placeholder, dtype, shape, max, min, mean, norm, requires_grad,
    checksum, value, values_key]
  probe_values: [run, rank, values_key, chunk, elements]
  problems: [run, rank, path, severity, message_key, message_args, message]
  rank_groups: [run, rank, group_id, group_key, group_tag, resolved_key, position, last_position, calls]
  rank_steps: [run, rank, step, stage, peer_group, peers, is_cut, is_judged, step_ns, computing_ns, kernel_ratio, unlike_share,
    mhz, normal_mhz, idle_ns, normal_idle_ns, slow_kernels_ns, stalled_ns, stalled_at_start_ns]
  ranks: [run, rank, host, host_id, device, format, path, is_rank_assumed, level, chip, cube_cores, vector_cores, rated_mhz,
    captured_ns]
  read_problems: [run, rank, path, severity, message_key, message_args, message]
  regressions: [run, job, captured_ns, verdict, step_ns, baseline_ns, change, earlier_runs]
  replay_fidelity: [run, captured_ns, replayed_ns, error, matched_share, is_trusted]
  reported_communication: [run, rank, step, name, group_key, start_ns, duration_ns, transit_ns, wait_ns, synchronization_ns,
    idle_ns]
  reported_iterations: [run, rank, model_id, iteration, start_ns, forward_start_ns, backward_end_ns, end_ns]
  reported_links: [run, rank, step, group_key, family, statistic, name, src_position, dst_position, transport, bytes,
    transit_ns]
  reported_steps: [run, rank, step, device, computing_ns, communication_ns, exposed_communication_ns, overlapped_ns, free_ns,
    bubble_ns, preparing_ns]
  reported_totals: [run, rank, subject, name, category, calls, total_ns, min_ns, max_ns]
  reported_transfers: [run, rank, step, name, group_key, transport, packet_bytes, packets, bytes, transit_ns]
  roofline: [run, op_type, input_shapes, input_types, launch, level, calls, total_ns, flops, bytes, intensity, tflops,
    gb_per_s, peak_tflops, peak_gb_per_s, roof_tflops, roof_share, busiest_pipe, pipe_share, bound]
  rule_checks: [run, rule, area, state, findings, gain_ns, ranks_checked, message_key, message_args, message]
  run_health: [run, verdict, slowdown, message_key, message_args, message, lost_ns, captured_ns]
  run_summaries: [run, job, workload, captured_ns, rank_count, step_count, step_ns, computing_ns, exposed_communication_ns,
    idle_ns, regression_share]
  run_trends: [run, job, captured_ns, rank_count, verdict, step_ns, computing_ns, exposed_communication_ns, idle_ns, earlier_runs,
    baseline_ns, change, is_regression]
  scaling_changes: [role, kind, base_payload_bytes, new_payload_bytes, base_members, new_members, base_ns, new_ns, expected_ns,
    is_abnormal]
  slow_hosts: [run, host, ranks, captured, cause, lost_ns, message_key, message_args, message]
  slow_links: [run, src_rank, dst_rank, transport, rank, steps, bytes, gb_per_s, normal_gb_per_s, excess_ns]
  slow_ranks: [run, rank, cause, lost_ns, message_key, message_args, evidence, detail, culprit, excess_ns, steps, peers,
    waiters]
  slow_stages: [run, stage, ranks, computing_ns, normal_ns, lost_ns, balanced_gain_ns, stage_computing_ns, message_key,
    message_args, message]
  slow_steps: [run, step, step_ns, normal_ns, cause, rank]
  stage_loads: [run, stage, ranks, computing_ns, normal_ns, kernel_ratio, is_heavy]
  step_breakdown: [run, rank, step, step_ns, host_step_ns, preparing_ns, computing_ns, communication_ns, overlapped_ns,
    exposed_communication_ns, free_ns, wait_ns, transfer_ns, copy_ns, exposed_copy_ns, idle_ns]
  step_changes: [rank, step, base_step, part, base_ns, new_ns, change_ns]
  step_comparison: [run, rank, step, part, name, cause, calls, total_ns, normal_ns, peer_ns]
  step_mfu: [run, rank, step, step_ns, flops, tflops, peak_tflops, mfu, counted_share]
  step_times: [run, rank, step, step_ns, preparing_ns, computing_ns, communication_ns, overlapped_ns, exposed_communication_ns,
    free_ns, start_ns, end_ns, source]
  steps: [run, rank, step, start_ns, end_ns]
  system_flags: [run, rank, module, metric, kind, message_key, message_args, message]
  system_samples: [run, rank, module, metric, instance, time_ns, value, unit]
  system_steps: [run, rank, step, module, metric, unit, samples, mean, lowest, highest]
  system_summary: [run, rank, module, metric, unit, samples, mean, lowest, highest]
  tensor_differences: [rank, step, position, name, slot, tensor, base_name, module, role, dtype, base_dtype, shape, base_shape,
    value, base_value, norm, base_norm, max_diff, min_diff, mean_diff, norm_diff, max_diff_share, min_diff_share, mean_diff_share,
    norm_diff_share, cosine, euclidean_distance, max_absolute_error, max_relative_error, one_thousandth_share, five_thousandths_share,
    has_same_checksum, result, scaled_error, tolerance, differs]
  training_anomalies: [run, position, kind, step, rank, module, name, tensor_kind, size, usual_size, last_step, ranks,
    readings, message_key, message_args, message]
  training_statistics: [run, rank, step, micro_step, virtual_stage, kind, position, name, module, is_incoming, min, max,
    mean, norm, nans]
  unmatched_calls: [side, rank, step, name]
  wait_chain: [run, rank, step, waited_for, root_rank, hops, calls, wait_ns]
  what_if: [run, suspect, subject, lost_ns, share, excess_ns]
assets: [accuracy_remarks, activity, ai_cpu_operators, analyses, api_calls, api_ranking, chips, clock_offsets, collective_members,
  collectives, communication_by_group, communication_matrix, communication_ops, communication_tasks, declared_groups,
  device_tasks, expert_loads, findings, framework_calls, frequencies, fused_operators, groups, idle_gaps, idle_memory,
  iteration_reductions, iterations, kernel_counters, kernel_origins, kernels, layout, link_transfers, marked_communication,
  marked_regions, marks, memory_at_peak, memory_blocks, memory_events, memory_headroom, memory_leaks, memory_levels, memory_lifetimes,
  memory_owners, memory_peaks, memory_remarks, memory_samples, memory_steps, metadata, missing_ranks, model_performance,
  module_calls, module_operators, monitor_records, nan_origin, operator_cores, operator_counters, operator_launches, operator_paths,
  operator_pipes, operator_profiles, operator_ranking, operator_steps, operator_work, operators_by_rank, operators_by_shape,
  operators_by_step, parallel_sizes, pipeline_bubbles, pipeline_schedule, preprocessing_events, probe_calls, probe_tensors,
  probe_values, problems, rank_groups, rank_steps, ranks, read_problems, replay_fidelity, reported_communication, reported_iterations,
  reported_links, reported_steps, reported_totals, reported_transfers, roofline, rule_checks, run_health, run_summaries,
  slow_hosts, slow_links, slow_ranks, slow_stages, slow_steps, stage_loads, step_breakdown, step_comparison, step_mfu,
  step_times, steps, system_flags, system_samples, system_steps, system_summary, training_anomalies, training_statistics,
  wait_chain, what_if]
