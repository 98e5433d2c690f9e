"""CUDA outside Python: kernels, launch scripts, configuration and requirements."""

import re
from pathlib import PurePath

from tracelake.migration.support import CUDA_VARIABLE, NPU_VARIABLES, PORT_KERNEL, library_verdict, variable_advice
from tracelake.migration.uses import Status, Use

_KERNELS = re.compile(r".*\.cuh?")
_NATIVE = re.compile(r".*\.(c|cc|cpp|cxx|h|hpp)")
_NOTEBOOKS = re.compile(r".*\.ipynb")
_REQUIREMENTS = re.compile(r".*requirements.*\.(txt|in)|pyproject\.toml")
_SCRIPTS = re.compile(r".*\.(sh|bash|slurm|sbatch|env|ya?ml)|Dockerfile.*|Makefile")

_CUDA_HEADER = re.compile(r'\s*#\s*include\s*[<"]((?:(?:ATen|c10)/)?(?:cuda|cublas|cudnn|nccl)[\w/.]*)')
_REQUIREMENT = re.compile(r"""\s*["']?([A-Za-z][\w.-]*)\s*(?:$|[=<>~!@;\["'])""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
# Set (`NAME=`, `NAME:`, `export NAME`) or read (`$NAME`), rather than mentioned in a message.
_VARIABLE = re.compile(
    rf"(?:(?<=\$)|(?<=\$\{{)|(?<=export )|(?<=unset )|(?<=ENV )){CUDA_VARIABLE.pattern}"
    rf"|\b{CUDA_VARIABLE.pattern}(?==|:\s)"
)
_TOOL = re.compile(r"(?:^|[(|;&`]|RUN)\s*(nvidia-smi|nvcc|nsys)\b")
_SETTING = re.compile(r"""(?:device|backend)["']?[ =:]+["']?(cuda|nccl)\b""")


def is_scanned(path: PurePath) -> bool:
    return any(kind.fullmatch(path.name) for kind in (_KERNELS, _NATIVE, _NOTEBOOKS, _REQUIREMENTS, _SCRIPTS))


def migrate_other(path: PurePath, data: bytes, *, rewrite: bool) -> tuple[list[Use], bytes]:
    """The file's uses of CUDA, and its migrated bytes."""
    if _KERNELS.fullmatch(path.name):
        return [Use(1, "CUDA source", Status.UNSUPPORTED, PORT_KERNEL)], data
    if _NOTEBOOKS.fullmatch(path.name):
        advice = "It mentions CUDA, but notebooks are not scanned; export it as a script."
        return [Use(1, "notebook", Status.UNKNOWN, advice)] if b"cuda" in data.lower() else [], data

    # All that is looked for is ASCII, and Latin-1 hands any other byte back unchanged.
    lines = [line.decode("latin-1") for line in data.splitlines(keepends=True)]
    uses: set[Use] = set()
    # Renaming a variable to one that the script already sets would overwrite that.
    codes = "".join(_COMMENT.sub("", line) for line in lines)
    renames = {old: new for old, new in NPU_VARIABLES.items() if rewrite and new not in codes}
    for number, line in enumerate(lines, 1):
        code = _COMMENT.sub("", line.removeprefix("\xef\xbb\xbf")).rstrip()
        if _NATIVE.fullmatch(path.name):
            if found := _CUDA_HEADER.match(line):
                uses.add(Use(number, found[1], Status.UNSUPPORTED, PORT_KERNEL))
        elif _REQUIREMENTS.fullmatch(path.name):
            if (found := _REQUIREMENT.match(code)) and (verdict := library_verdict(found[1])):
                uses.add(Use(number, found[1], *verdict))
        elif code:
            uses.update(_script_uses(number, code, renames, rewrite))
            if rewrite:
                lines[number - 1] = line.replace(code, _VARIABLE.sub(lambda x: renames.get(x[0], x[0]), code), 1)
    return sorted(uses), "".join(lines).encode("latin-1")


def _script_uses(line: int, code: str, renames: dict[str, str], rewrite: bool) -> list[Use]:
    uses = [
        Use(line, name, Status.AUTOMATIC, "Rewritten.")
        if name in renames
        else Use(line, name, Status.NEEDS_EDIT, variable_advice(name))
        for name in _VARIABLE.findall(code)
    ]
    uses += [Use(line, tool, Status.NEEDS_EDIT, "An NPU host lacks this program.") for tool in _TOOL.findall(code)]
    if rewrite:
        uses += [Use(line, word, Status.NEEDS_EDIT, "Use npu or hccl.") for word in _SETTING.findall(code)]
    return uses
