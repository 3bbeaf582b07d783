"""Whether this processor has instructions that the installed llama.cpp leaves unused."""

import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

# By their names in Linux, in llama.cpp, and for the user.
_FASTER = (("amx_int8", "AMX_INT8", "AMX"), ("avx512f", "AVX512", "AVX-512"))
# Neither is used, and they would need Rust and a clone of BoringSSL.
_LEFT_OUT = "-DLLAMA_BUILD_BORINGSSL=OFF -DLLAMA_LLGUIDANCE=OFF"
_ASK_LLAMA = "import xllamacpp; print(xllamacpp.get_system_info())"


def unused_instructions(cpuinfo: Path = Path("/proc/cpuinfo")) -> list[str]:
    flags = cpuinfo.read_text().split() if cpuinfo.exists() else []
    if not (present := [names for names in _FASTER if names[0] in flags]):
        return []
    used = subprocess.run([sys.executable, "-P", "-c", _ASK_LLAMA], capture_output=True).stdout
    return [name for _, in_llama, name in present if f" {in_llama} = 1".encode() not in used]


def build_command() -> str:
    return (
        f"CMAKE_ARGS='{_LEFT_OUT}' {shlex.quote(sys.executable)} -m pip install --force-reinstall "
        f"--no-deps --no-binary xllamacpp xllamacpp=={version('xllamacpp')}"
    )
