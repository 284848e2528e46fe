"""The clouds' own command lines."""

import os
from itertools import dropwhile, takewhile

from belay.gate.rules.rule import Rule, is_remote, leaves_machine
from belay.shell.command import Command, is_one_of
from belay.shell.unknown import UNKNOWN

_CHANGES = "changes cloud resources"
_STORAGE = "changes files in cloud storage"
# aws and az have thousands of verbs that write, so it is their reads that are listed.
_AWS_READS = """describe* list* get* batch-get-* head-* ls cp mv sync wait scan query search* lookup-* filter-* select-*
    tail validate-* simulate-* estimate-* check-* test-* preview-* generate-* decode-* detect-* verify* view-* download*
    presign assume-* login logout package encrypt decrypt receive-message start-query* stop-query start-session
    admin-get-* admin-list-* start-live-tail update-kubeconfig help"""
_AWS_VALUED = """--profile --region --output --query --endpoint-url --endpoint --color --ca-bundle --cli-read-timeout
    --cli-connect-timeout --cli-binary-format"""
_AZ_READS = """list* show* get* check* download* exists wait query tail what-if validate export browse login
    logs version find status generate-sas url ssh install-cli"""
_AZ_LOCAL = "config|configure|account|extension|bicep|cloud"
_COPIES = "cp|mv|sync|rsync|put|copy|copyto|move|moveto, s3|storage cp|mv|sync|rsync, compute scp"
_COPY_VALUED = """--exclude --include --profile --region --acl --cache-control --content-type --endpoint-url --sse
    --storage-class --metadata --project --transfers --config --filter -x -h"""


def _is_real_aws(command: Command) -> bool:
    endpoint = command.scope.get("AWS_ENDPOINT_URL")
    return leaves_machine(command) and (not endpoint or is_remote(command, endpoint))


def _aws_writes(command: Command) -> bool:
    service, verb, *_ = [*command.split(_AWS_VALUED).operands, "help", "help"]
    reads = service in ("configure", "history") or is_one_of(verb, _AWS_READS.split()) or command.args[-1:] == ["help"]
    return not reads and _is_real_aws(command)


def _az_writes(command: Command) -> bool:
    words = dropwhile(lambda arg: arg.startswith("-"), command.args)
    path = list(takewhile(lambda arg: not arg.startswith("-"), words))
    if path == ["rest"]:
        return command.split("-m --method").value("-m --method").lower() not in ("", "get", "head")
    return len(path) > 1 and not is_one_of(path[-1], _AZ_READS.split()) and command.after(_AZ_LOCAL) is None


def _copies_to_storage(command: Command) -> bool:
    args = command.after(_COPIES) or []
    # Paths that come before every flag cannot be taken for a flag's value.
    paths = list(takewhile(lambda arg: arg == "-" or not arg.startswith("-"), args))
    if len(paths) < 2:
        paths = command._replace(argv=["", *args]).split(_COPY_VALUED).operands or [""]
    touched = paths if {"mv", "move", "moveto"} & set(command.subcommand[:2]) else paths[-1:]
    return any(":" in path for path in touched) or (paths[-1].startswith(UNKNOWN) and ":" not in "".join(paths))


def _copies_to_alias(command: Command) -> bool:
    """MinIO's client names a server like a folder, as in `prod/bucket`."""
    alias, slash, _ = command.args[-1].partition("/")
    return bool(slash) and alias not in ("", ".", "..", "local") and not os.path.isdir(command.scope.path(alias))


RULES = [
    Rule(
        "aws",
        "",
        _CHANGES,
        unless="--generate-cli-skeleton --no-execute-changeset",
        when=_aws_writes,
        asks=["aws ec2 terminate-instances --instance-ids i-1", "aws --region eu-west-1 s3 rb s3://a"],
        passes=["aws ec2 describe-instances", "aws --endpoint-url http://localhost:4566 s3 mb s3://a"],
    ),
    Rule(
        "aws gcloud gsutil s3cmd s5cmd rclone azcopy ossutil",
        _COPIES,
        _STORAGE,
        unless="-n",
        when=lambda command: _copies_to_storage(command) and _is_real_aws(command),
        asks=["aws s3 sync dist s3://a --exclude '*.map'", "gsutil -m cp -r dist gs://a", "rclone sync . drive:a"],
        passes=["aws s3 cp s3://a/b .", "gsutil rsync -n dist gs://a", "rclone copy drive:a ."],
    ),
    Rule(
        "gsutil s3cmd s5cmd rclone azcopy mc",
        "rm|rb|mb|del|delete|deletefile|purge|remove, acl|iam|cors|lifecycle ch|set",
        _STORAGE,
        unless="-n",
        asks=["gsutil rm -r gs://a", "rclone purge drive:a"],
        passes=["gsutil ls gs://a", "rclone delete -n drive:a"],
    ),
    Rule(
        "mc",
        "cp|mv|mirror|put|pipe",
        _STORAGE,
        when=_copies_to_alias,
        asks=["mc cp a prod/b"],
        passes=["mc cp prod/b ."],
    ),
    Rule(
        "az",
        "",
        _CHANGES,
        unless="--what-if -h --no-push",
        when=_az_writes,
        asks=["az webapp config appsettings set -n a", "az rest --method delete --url a"],
        passes=["az vm list", "az account set -s a", "az acr login -n a"],
    ),
    Rule(
        "bq",
        "rm|mk|load|update|cp|truncate",
        _CHANGES,
        asks=["bq rm -r -f sales"],
        passes=["bq ls"],
    ),
]
