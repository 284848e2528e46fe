"""Container images and other artifacts in registries."""

from belay.gate.rules.rule import Rule
from belay.shell.command import Command

_IMAGE = "pushes an image or artifact to a registry"


def _pushes_build(command: Command) -> bool:
    outputs = command.split("-o --output").values("-o --output")
    return command.has("--push --publish") or any("type=registry" in to or "push=true" in to for to in outputs)


RULES = [
    Rule(
        "docker podman nerdctl buildah docker-compose podman-compose helm oras flux ollama"
        " finch cog singularity apptainer regctl",
        "push|cm-push, image|manifest|compose|plugin push, compose publish, buildx imagetools create",
        _IMAGE,
        when=lambda command: not command.args[-1].startswith(("localhost:", "127.0.0.1:", "oci://localhost:")),
        asks=["docker push a/b", "docker compose -f prod.yml push", "helm push a.tgz oci://r.example.com"],
        passes=["docker pull a/b", "docker run a/b push", "docker push localhost:5000/a"],
    ),
    Rule(
        "docker docker-compose podman depot pack",
        "build|bake, buildx|compose|image|builder build|bake",
        _IMAGE,
        unless="--print",
        when=_pushes_build,
        asks=["docker buildx build --push .", "docker buildx build -o type=registry ."],
        passes=["docker buildx build --load ."],
    ),
    Rule(
        "crane", "push|copy|cp|delete|tag|mutate|append", _IMAGE, asks=["crane cp a/b c/d"], passes=["crane digest a/b"]
    ),
    Rule(
        "skopeo",
        "copy|sync|delete",
        _IMAGE,
        when=lambda command: command.args[-1].startswith("docker://"),
        asks=["skopeo copy oci:a docker://r.example.com/a"],
        passes=["skopeo copy docker://r.example.com/a oci:a"],
    ),
    Rule(
        "ko",
        "build|publish|apply",
        _IMAGE,
        unless="-L --local",
        when=lambda command: "--push=false" not in command.args,
        asks=["ko build ./cmd/app"],
        passes=["ko build --local ./cmd/app"],
    ),
]
