import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_wheel_runs_away_from_the_checkout(mock, tmp_path):
    source, target, project = tmp_path / "source", tmp_path / "target", tmp_path / "project"
    for folder in ("server", "strategies"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        target,
        source,
    ]
    subprocess.run(pip, check=True, capture_output=True)
    shutil.rmtree(source)
    project.mkdir()
    (project / "server.py").write_text("raise SystemExit('shadowed')")
    # -S leaves out the editable install, so only the wheel's files can be imported.
    env = (
        os.environ
        | mock.env()
        | {"PYTHONPATH": os.pathsep.join([str(target), *site.getsitepackages()])}
    )
    for arguments, expected in ((["expand", "A plan"], "About Goals."), (["reason", "Why?"], "42")):
        command = [sys.executable, "-S", target / "bin/thought-ls", *arguments]
        assert (
            expected
            in subprocess.run(command, env=env, cwd=project, capture_output=True, text=True).stdout
        )
    prompts = {file.relative_to(ROOT) for file in ROOT.glob("strategies/*/prompts/*")}
    assert all((target / "thoughtls" / prompt).exists() for prompt in prompts)
