"""The project that a folder belongs to."""

from pathlib import Path


def project_root(cwd: Path, started_in: str = "") -> str:
    """Return the repository around *cwd*, or else the folder above it in which the session started, or else *cwd*.

    The home folder is no project, even if it is a repository.
    """
    home = Path.home().resolve()
    around = [folder for folder in (cwd, *cwd.parents) if not home.is_relative_to(folder)]
    repository = next((folder for folder in around if (folder / ".git").exists()), None)
    return str(repository or (started_in if Path(started_in) in around else cwd))
