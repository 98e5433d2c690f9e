slower_kernels:
  en: Rank {rank} takes {excess:percent} longer than its peers over the same kernels.
  zh: rank {rank} 执行相同算子比同类 rank 慢 {excess:percent}。
verdict_slow_rank:
  en: Rank {ranks:ranges} holds the job back.
  zh: rank {ranks:ranges} 拖慢了整个任务。
verdict_cannot_tell:
  en: This capture cannot tell whether a rank is slow.
  zh: 本次采集无法判断是否存在慢 rank。
verdict_healthy:
  en: No rank is slow.
  zh: 没有慢 rank。
