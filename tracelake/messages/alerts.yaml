alert_no_verdict:
  en: "There is no verdict."
  zh: "没有结论。"
alert_partial:
  en: "Part of its input is missing."
  zh: "部分输入缺失。"
alert_audits:
  en: "{count} {count:audit/audits} failed."
  zh: "{count} 项校验未通过。"
alert_failed:
  en: "It could not be brought into the lake: {cause}"
  zh: "无法入湖：{cause}"
