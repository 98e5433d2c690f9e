slow_kernel_share: {default: 0.03, doc: "A rank's kernels are slow when they take this much longer than its peers'."}
host_stall_share: {default: 0.02, doc: "A host stalls when its device idles this share of a step more than its peers' do."}
slow_link_share: {default: 0.15, doc: A link is slow when a byte takes this much longer than on like links.}
slow_stage_share: {default: 0.04, doc: A stage is heavy when it computes this much longer than the median stage.}
slow_step_share: {default: 0.05, doc: A step is slow when it takes this much longer than the median step.}
verdict_share: {default: 0.025, doc: "A cause that is no rank's fault decides the verdict when it costs this share of the capture."}
replay_error_limit: {default: 0.05, doc: Estimates are withheld when the unchanged replay misses the capture by more.}
usual_rdma_gb_per_s: {default: 12.0, doc: What large RDMA transfers should reach. The network is slow under two thirds of it.}
usual_hccs_gb_per_s: {default: 18.0, doc: What large HCCS transfers should reach. The network is slow under half of it.}
