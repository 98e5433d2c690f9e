system_saturated:
  en: "On rank {rank}, {module} {metric} is near its capacity in {time:percent} of the samples, and at {mean:percent} of it on average."
  zh: "rank {rank} 的 {module} {metric} 在 {time:percent} 的采样中接近上限，平均为上限的 {mean:percent}。"
system_packet_loss:
  en: "Rank {rank} loses packets: {module} {metric} reaches {share:.2%}."
  zh: "rank {rank} 存在丢包：{module} {metric} 达到 {share:.2%}。"
system_unlike_rate:
  en: "On rank {rank}, {module} {metric} is {value:size}/s, against {usual:size}/s on the median device."
  zh: "rank {rank} 的 {module} {metric} 为 {value:size}/s，各设备的中位数为 {usual:size}/s。"
system_unlike_share:
  en: "On rank {rank}, {module} {metric} is {value:percent}, against {usual:percent} on the median device."
  zh: "rank {rank} 的 {module} {metric} 为 {value:percent}，各设备的中位数为 {usual:percent}。"
system_unlike_time:
  en: "On rank {rank}, {module} {metric} is {value:duration}, against {usual:duration} on the median device."
  zh: "rank {rank} 的 {module} {metric} 为 {value:duration}，各设备的中位数为 {usual:duration}。"
