"""What a container is started to run, and which of this machine's folders it can change."""

import os
from collections.abc import Iterator

from belay.shell.command import Command, Options
from belay.shell.steps import Run

_VALUED = """-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network --net --entrypoint
    --platform --mount -l --label -m --memory --cpus --add-host -h --hostname --restart --gpus --pull --cap-add
    --device --tmpfs --shm-size --index --link --security-opt --volumes-from"""


def runs(command: Command) -> Iterator[Run]:
    args = command.after("run|exec, compose|container run|exec")
    options = command._replace(argv=["", *(args or [])]).split(_VALUED, stop=True)
    if not options.operands:
        return
    image, *words = options.operands
    run = Run(
        options.values("--entrypoint") + words,
        cwd=options.value("-w --workdir"),
        env=dict(setting.split("=", 1) for setting in options.values("-e --env") if "=" in setting),
        machine="container",
        container=image,
        mounts=dict(_mounts(command, options)),
    )
    yield run
    # An image such as hashicorp/terraform starts the tool that it is named after.
    tool = command._replace(argv=[os.path.basename(image).partition(":")[0]]).program
    if words and "run" in command.args and not options.has("--entrypoint"):
        yield run._replace(code=[tool, *words], guessed=True)


def _mounts(command: Command, options: Options) -> Iterator[tuple[str, str]]:
    """Yield each writable path in the container with the path that it has here."""
    volumes = [volume.split(":") for volume in options.values("-v --volume")]
    for mount in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in mount.split(","))
        source = fields.get("source") or fields.get("src", "")
        target = fields.get("target") or fields.get("dst") or fields.get("destination", "")
        volumes.append([source, target, "ro" if fields.keys() & {"ro", "readonly"} else ""])
    for source, target, *modes in (volume for volume in volumes if len(volume) > 1):
        is_path = source.startswith(("/", "."))  # any other source names a volume
        if is_path and "ro" not in ",".join(modes).split(",") and command.scope.machine == "here":
            yield target.rstrip("/"), command.scope.path(source)
