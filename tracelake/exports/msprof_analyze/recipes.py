"""The vendor's modes, and what each writes. A table or text file is made by the query of its name in `queries/`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    # Where its CSV files go. The vendor names it after a class, misspelling included.
    folder: str
    # The row of `analyses` that says whether its input was captured.
    analysis: str
    # Each table, with the name of its CSV file.
    tables: Mapping[str, str] = field(default_factory=dict)
    text_files: tuple[str, ...] = ()
    top_num: int = 15
    needs_baseline: bool = False


_GROUPS = {"CommunicationGroupMapping": "communication_group_mapping"}
_TIMES = {
    "ClusterCommunicationTime": "cluster_communication_time",
    "ClusterCommunicationBandwidth": "cluster_communication_bandwidth",
}
_MATRIX = {"ClusterCommunicationMatrix": "cluster_communication_matrix"}
_JOB = {name: name for name in ("ClusterStepTraceTime", "ClusterBaseInfo", "HostInfo", "RankDeviceMap")} | _GROUPS
_JOB_FILES = ("cluster_step_trace_time.csv", "communication_group.json")
_TIME_FILE, _MATRIX_FILE = "cluster_communication.json", "cluster_communication_matrix.json"

RECIPES = {
    "all": Recipe("", "links", _JOB | _TIMES | _MATRIX, (*_JOB_FILES, _TIME_FILE, _MATRIX_FILE)),
    "communication_time": Recipe("", "communication", _JOB | _TIMES, (*_JOB_FILES, _TIME_FILE)),
    "communication_matrix": Recipe("", "links", _JOB | _MATRIX, (*_JOB_FILES, _MATRIX_FILE)),
    "communication_group_map": Recipe("CommunicationGroupMap", "communication", _GROUPS),
    "communication_time_sum": Recipe("CommunicationTimeSum", "communication", _GROUPS | _TIMES),
    "communication_matrix_sum": Recipe("CommMatrixSum", "links", _MATRIX),
    "cluster_time_summary": Recipe("ClusterTimeSummary", "steps", {"ClusterTimeSummary": "cluster_time_summary"}),
    "cluster_time_compare_summary": Recipe(
        "ClusterTimeCompareSummary",
        "steps",
        {"ClusterTimeCompareSummary": "cluster_time_compare_summary"},
        needs_baseline=True,
    ),
    "cluster_compare_baseline": Recipe(
        "ClusterCompareBaseline",
        "communication",
        {"ClusterCompareBaseline": "cluster_compare_baseline"},
        needs_baseline=True,
    ),
    "slow_rank": Recipe(
        "SlowRankAnalysis", "communication", {"SlowRank": "rank_stats", "SlowOpStats": "slow_op_stats"}
    ),
    "slow_link": Recipe("SlowLink", "communication", {"SlowLinkSum": "slow_link_sum", "SlowLinkOps": "slow_link_ops"}),
    "communication_bottleneck": Recipe(
        "CommunicatonBottleneckAnalysis",
        "communication",
        {"CommunicationBottleneck": "communication_bottleneck"},
        top_num=10,
    ),
    "free_analysis": Recipe("FreeAnalysis", "operators", {"FreeAnalysis": "free_analysis"}, top_num=10),
    "computational_op_masking": Recipe(
        "ComputationalOpMasking",
        "overlap",
        {"ComputationalOperatorMaskingLinearity": "computational_operator_masking_linearity"},
    ),
    "compute_op_sum": Recipe(
        "ComputeOpSum",
        "operators",
        {
            "ComputeOpAllRankStats": "all_stats",
            "ComputeOpPerRankStatsByOpType": "rank_stats_by_optype",
            "ComputeOpPerRankStatsByOpName": "rank_stats_by_opname",
        },
    ),
    "hccl_sum": Recipe(
        "HcclSum",
        "communication",
        {
            "HcclAllRankStats": "all_stats",
            "HcclPerRankStats": "rank_stats",
            "HcclTopOpStats": "top_op_stats",
            "HcclGroupNameMap": "group_name_map",
        },
    ),
    "cann_api_sum": Recipe("CannApiSum", "host_calls", {"CannApiSumRank": "rank_stats", "CannApiSum": "all_stats"}),
    "mstx_sum": Recipe(
        "MstxSum",
        "marks",
        {
            "MSTXMarkStats": "mark_stats",
            "MSTXAllFrameworkStats": "all_fwk_stats",
            "MSTXAllCannStats": "all_cann_stats",
            "MSTXAllDeviceStats": "all_device_stats",
        },
    ),
    "module_statistic": Recipe("ModuleStatistic", "layers", {"ModuleStatistic": "module_statistic"}),
    "operator_mfu": Recipe("OperatorMfu", "mfu", {"OperatorMFU": "operator_mfu", "ModuleMFU": "module_mfu"}),
    "calibrate_npu_gpu": Recipe(
        "CalibrateNpuGpu", "layers", {"CompareProfileReportRank": "compare_profile_report_rank"}, needs_baseline=True
    ),
    "ep_load_balance": Recipe(
        "EPLoadBalance", "experts", {"EPTokensSummary": "ep_tokens_summary", "TopEPTokensInfo": "top_ep_tokens_info"}
    ),
    "freq_analysis": Recipe(
        "FreqAnalysis",
        "frequency",
        {"FreeFrequencyRanks": "free_frequency_ranks", "AbnormalFrequencyRanks": "abnormal_frequency_ranks"},
    ),
    # The vendor's tool edits the dumps for these; see `copies.py`.
    "p2p_pairing": Recipe("P2PPairing", "pipeline"),
    "pp_chart": Recipe("PPChart", "pipeline"),
    "mstx2commop": Recipe("Mstx2Commop", "marked_communication"),
    "export_summary": Recipe("ExportSummary", "operators"),
}
