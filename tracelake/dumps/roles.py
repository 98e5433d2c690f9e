"""Reinforcement learning keeps a folder for each role, and marks each phase by the name of its role or function."""

import posixpath
import re

# The names of verl, then of MindSpeed-RL, which puts a class before them.
PHASES = {
    "rollout": r"rollout_generate|generate_sequences|agent_loop_rollout_replica_\d+",
    "reward": r"compute_rm_score",
    "actor_log_prob": r"actor_compute_log_prob|compute_log_prob",
    "reference_log_prob": r"ref_compute_log_prob|compute_ref_log_prob",
    "critic_values": r"compute_values",
    "critic_update": r"critic_update|update_critic",
    "actor_update": r"actor_update|update_actor",
    "train_batch": r"train_batch",
    "weight_update": r"update_weights",
}
# These hold all phases of a worker. Other jobs use the words too, so only a folder of profiles makes them roles.
WHOLE_ROLES = "train|e2e"
ROLE = "|".join([*PHASES.values(), WHOLE_ROLES])
# Every experiment has folders of these names.
_COMMON = re.compile(r"(?i)outputs?|results?|logs?|prof(iles?|iler|iling)?([-_](data|outputs?|results?))?")


def role_of(job: str) -> str | None:
    above, name = posixpath.split(job)
    is_unsure = re.fullmatch(WHOLE_ROLES, name) and "prof" not in posixpath.basename(above).lower()
    return name if re.fullmatch(ROLE, name) and not is_unsure else None


def save_path(location: str) -> str | None:
    """The folder of all roles, given that of one of them. A worker without a role writes straight into it."""
    return (
        posixpath.dirname(location)
        if role_of(location)
        else location
        if location.endswith("/outputs/profile")
        else None
    )


def experiment_folder(location: str) -> str | None:
    """The nearest folder at or above the roles' whose name may tell experiments apart."""
    folder = save_path(location)
    while folder and _COMMON.fullmatch(posixpath.basename(folder)):
        folder = posixpath.dirname(folder)
    return folder
