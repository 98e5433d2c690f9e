core_imbalance_share: {default: 0.1, doc: A core of a profiled launch is slow when it runs this much longer than the mean of its kind.}
